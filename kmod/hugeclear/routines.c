// SPDX-License-Identifier: GPL-2.0-only
#include "routines.h"

#define LINE 64

bool pt_clear_bytewise;

static void store_string(char *start, size_t size)
{
	size_t words = size / 8;

	if (pt_clear_bytewise)
		asm volatile("rep stosb" : "+D"(start), "+c"(size) : "a"(0) : "memory");
	else
		asm volatile("rep stosq" : "+D"(start), "+c"(words) : "a"(0UL) : "memory");
}

static void store_movnti(char *start, size_t size)
{
	char *line;

	for (line = start; line < start + size; line += LINE)
		asm volatile("movnti %1, (%0); movnti %1, 8(%0); movnti %1, 16(%0);"
			     "movnti %1, 24(%0); movnti %1, 32(%0); movnti %1, 40(%0);"
			     "movnti %1, 48(%0); movnti %1, 56(%0)"
			     : : "r"(line), "r"(0UL) : "memory");
}

static void store_clzero(char *start, size_t size)
{
	char *line;

	for (line = start; line < start + size; line += LINE)
		asm volatile("clzero" : : "a"(line) : "memory");
}

void pt_clear_at_once(char *start, size_t size, enum pagetune_clear_method method)
{
	if (method == PAGETUNE_CLEAR_METHOD_CLZERO)
		store_clzero(start, size);
	else if (method == PAGETUNE_CLEAR_METHOD_MOVNTI)
		store_movnti(start, size);
	else
		store_string(start, size);

	/* No ordinary barrier orders non-temporal stores, and we may be about to change CPU. */
	if (method == PAGETUNE_CLEAR_METHOD_CLZERO || method == PAGETUNE_CLEAR_METHOD_MOVNTI)
		asm volatile("sfence" : : : "memory");
}

static void clear_extent(char *start, size_t size, enum pagetune_clear_method method)
{
	pt_clear_at_once(start, size, method);
	pt_clear_pause();
}

/* Clears all of [start, end) but [from, to), from the outside in. */
static void converge(char *start, char *from, char *to, char *end, struct pt_clear_plan plan)
{
	while (start < from || to < end) {
		size_t left = from - start, right = end - to;
		size_t size = left > right ? left : right;

		if (size > plan.extent)
			size = plan.extent;
		if (left > right) {
			clear_extent(start, size, plan.method);
			start += size;
		} else {
			end -= size;
			clear_extent(end, size, plan.method);
		}
	}
}

void pt_clear(char *base, size_t size, size_t fault, struct pt_clear_plan plan)
{
	char *page = base + fault / PT_CLEAR_PAGE * PT_CLEAR_PAGE;
	char *start = base, *end = base + size;

	if (plan.method != PAGETUNE_CLEAR_METHOD_STOS) {
		start += fault / PT_CLEAR_WINDOW * PT_CLEAR_WINDOW;
		if ((size_t)(end - start) > PT_CLEAR_WINDOW)
			end = start + PT_CLEAR_WINDOW;
		converge(base, start, end, base + size, plan);
		plan.method = PAGETUNE_CLEAR_METHOD_STOS;
	}
	converge(start, page, page + PT_CLEAR_PAGE, end, plan);
	store_string(page, PT_CLEAR_PAGE);
}

void pt_clear_in_steps(char *base, size_t size, size_t fault)
{
	struct pt_clear_plan steps = { PAGETUNE_CLEAR_METHOD_STOS, PT_CLEAR_PAGE };

	/* A gigantic page is cleared upward, wherever the fault is. */
	pt_clear(base, size, size > 4UL << 20 ? size - 1 : fault, steps);
}

void pt_clear_in_three(char *base, size_t size, size_t fault)
{
	size_t page = fault / PT_CLEAR_PAGE * PT_CLEAR_PAGE, near = 2 * PT_CLEAR_PAGE;
	size_t from = page > near ? page - near : 0;
	size_t to = size - page > PT_CLEAR_PAGE + near ? page + PT_CLEAR_PAGE + near : size;

	clear_extent(base + to, size - to, PAGETUNE_CLEAR_METHOD_STOS);
	clear_extent(base, from, PAGETUNE_CLEAR_METHOD_STOS);
	store_string(base + from, to - from);
}
