/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The mark that says how much of a free hugetlb page is zero.
 *
 * A page that anyone has written must never pass as clean. Marks are made only on a free
 * list, under its lock. A used page gets back there through the kernel's function that
 * frees it, where the eraser is attached, or through code that zeroes the marked word.
 * A mark counts only in its own epoch, which ends before the eraser can miss a page.
 */
#ifndef PT_COMPAT_MARKS_H
#define PT_COMPAT_MARKS_H

#include <linux/mm.h>
#include <linux/sizes.h>

#include "probes.h"

#if defined(CONFIG_X86_64) && defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS) && \
	defined(PT_HAVE_FTRACE_REGS) && \
	(defined(PT_HAVE_POOL_PAGE_FREE) || defined(PT_HAVE_POOL_FOLIO_FREE))
#define PT_CAN_MARK 1
#endif

#define PT_MARK_STEP SZ_64K

/* Returns NULL, or why there can be no marks. */
const char *pt_marks_init(void);
/* Why there can be none for now, or NULL. It does not sleep. */
const char *pt_marks_obstacle(void);

/* From the first to the second, each live patch that comes or goes ends the epoch. */
int pt_marks_watch_patches(void);
void pt_marks_exit(void);

/* The caller serializes these four. The first attaches the eraser unless that is done. */
int pt_epoch_begin(void);
void pt_epoch_end(void);
bool pt_eraser_attached(void);
void pt_eraser_detach(void);

/* 0 while no mark counts. */
u32 pt_epoch(void);
/* How many pages the eraser has seen. */
u64 pt_pool_frees(void);

/* Each takes the head of a hugetlb page of @size bytes. */
size_t pt_marked_bytes(struct page *head, size_t size, u32 epoch);
/* Only on a free list, under its lock. */
void pt_mark_set(struct page *head, size_t bytes, u32 epoch);
/* For the page's new owner: erases the mark, and gives the bytes that it vouched for. */
size_t pt_mark_take(struct page *head, size_t size);

#endif
