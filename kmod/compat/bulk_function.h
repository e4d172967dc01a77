/* SPDX-License-Identifier: GPL-2.0-only */
/* The function behind every bulk allocation, for its probe and its user. */
#ifndef PT_COMPAT_BULK_FUNCTION_H
#define PT_COMPAT_BULK_FUNCTION_H

#include <linux/gfp.h>

#ifdef __alloc_pages_bulk
#define PT_BULK_FUNCTION alloc_pages_bulk_noprof
#else
#define PT_BULK_FUNCTION __alloc_pages_bulk
#endif

typedef unsigned long pt_bulk_array_fn(gfp_t, int, nodemask_t *, int, struct page **);
typedef unsigned long pt_bulk_list_fn(gfp_t, int, nodemask_t *, int, struct list_head *,
				      struct page **);

#endif
