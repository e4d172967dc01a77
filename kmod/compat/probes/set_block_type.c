// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/page-isolation.h>

static_assert(__same_type(set_pageblock_migratetype, void(struct page *, int)));
static_assert(__same_type(get_pfnblock_flags_mask,
			  unsigned long(const struct page *, unsigned long, unsigned long)));
/* So no bit beside the type says that a block is isolated. */
static_assert(NR_PAGEBLOCK_BITS == 4 && MIGRATETYPE_MASK == 7);
