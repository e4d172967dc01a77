/* SPDX-License-Identifier: GPL-2.0-only */
/* The clearing routines, for x86-64. They also build natively, for tests and benchmarks. */
#ifndef PT_HUGECLEAR_ROUTINES_H
#define PT_HUGECLEAR_ROUTINES_H

#include "platform.h"

#define PT_CLEAR_PAGE		4096UL

/* The part round the fault that non-temporal methods clear through the cache. */
#define PT_CLEAR_WINDOW		(128 * 1024UL)

/* @extent is a multiple of PT_CLEAR_PAGE: the most that is cleared between two pauses. */
struct pt_clear_plan {
	enum pagetune_clear_method method;
	unsigned int extent;
};

/* Set once, before any routine runs: "rep stosb" is the CPU's fast form. */
extern bool pt_clear_bytewise;

/*
 * Zeroes @size bytes at @base, both page aligned, and ends at the page that holds
 * the offset @fault. The caller checks that the CPU has the plan's method.
 */
void pt_clear(char *base, size_t size, size_t fault, struct pt_clear_plan plan);

/* The same in one piece, with no pause. */
void pt_clear_at_once(char *start, size_t size, enum pagetune_clear_method method);

/* The kernel's orders of clearing before and since Linux 7.0, only for comparison. */
void pt_clear_in_steps(char *base, size_t size, size_t fault);
void pt_clear_in_three(char *base, size_t size, size_t fault);

#endif
