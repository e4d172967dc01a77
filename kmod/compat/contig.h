/* SPDX-License-Identifier: GPL-2.0-only */
/* How hugetlb gets a gigantic page, and the exported call that this makes for one range. */
#ifndef PT_COMPAT_CONTIG_H
#define PT_COMPAT_CONTIG_H

#include <linux/gfp.h>

/* The names without a profile tag: the page will outlive the module. */
#if defined(alloc_contig_frozen_pages)
#define PT_FIND_RANGE	alloc_contig_frozen_pages_noprof
#define PT_TAKE_RANGE	alloc_contig_frozen_range_noprof
#elif defined(alloc_contig_pages)
#define PT_FIND_RANGE	alloc_contig_pages_noprof
#define PT_TAKE_RANGE	alloc_contig_range_noprof
#else
#define PT_FIND_RANGE	alloc_contig_pages
#define PT_TAKE_RANGE	alloc_contig_range
#endif

#endif
