// SPDX-License-Identifier: GPL-2.0-only
/* Either getter of the kernels that fill a word of the pageblock bitmap from the bottom. */
#include "probe.h"

static __maybe_unused unsigned long probe(struct page *page)
{
#ifdef PB_migratetype_bits
	return get_pfnblock_flags_mask(page, 0, MIGRATETYPE_MASK);
#else
	return get_pfnblock_migratetype(page, 0);
#endif
}
