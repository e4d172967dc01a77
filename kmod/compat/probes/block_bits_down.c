// SPDX-License-Identifier: GPL-2.0-only
/* While the getter took a bit's index, a word of the pageblock bitmap was filled from the top. */
#include "probe.h"

static __maybe_unused unsigned long probe(struct page *page)
{
	return get_pfnblock_flags_mask(page, 0, PB_migrate_end, MIGRATETYPE_MASK);
}
