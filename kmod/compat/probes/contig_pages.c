// SPDX-License-Identifier: GPL-2.0-only
/* Needs the export alloc_contig_range */
#include "../contig.h"

static_assert(__same_type(PT_FIND_RANGE, struct page *(unsigned long, gfp_t, int, nodemask_t *)));
static_assert(__same_type(PT_TAKE_RANGE(0, 0, 0, GFP_KERNEL), int));
