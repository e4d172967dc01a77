// SPDX-License-Identifier: GPL-2.0-only
#include <linux/memory_hotplug.h>

#include "compact/held_blocks.h"
#include "compact/survey.h"
#include "compat/blocks.h"
#include "compat/marks.h"
#include "compat/pages.h"

static bool whole_block_in(struct zone *zone, unsigned long pfn)
{
	unsigned long last = pfn + PT_BLOCK_PAGES - 1;

	return zone_spans_pfn(zone, pfn) && zone_spans_pfn(zone, last) &&
	       pfn_to_online_page(pfn) && pfn_to_online_page(last) &&
	       page_zone(pfn_to_page(pfn)) == zone && page_zone(pfn_to_page(last)) == zone;
}

struct pt_block pt_survey_block(struct zone *zone, unsigned long pfn)
{
	struct pt_block block = { .kind = PAGETUNE_BLOCK_KIND_MOVABLE };
	unsigned long end = pfn + PT_BLOCK_PAGES, at, step;

	if (!whole_block_in(zone, pfn))
		return (struct pt_block){ .kind = PAGETUNE_BLOCK_KIND_HOLE };
	if (pt_block_is_held(pfn))
		return (struct pt_block){ .kind = PAGETUNE_BLOCK_KIND_HELD };
	if (pt_free_piece_around_block(zone, pfn))
		return (struct pt_block){ PAGETUNE_BLOCK_KIND_FREE, PT_BLOCK_PAGES };

	for (at = pfn; at < end; at += step) {
		unsigned long piece = min(pt_free_piece(at), end - at);
		enum pagetune_block_kind kind =
			piece ? PAGETUNE_BLOCK_KIND_FREE : pt_page_kind(pfn_to_page(at));
		/* A huge folio of page cache is dropped like a small one. */
		bool cache = (kind == PAGETUNE_BLOCK_KIND_MOVABLE ||
			      kind == PAGETUNE_BLOCK_KIND_HUGE) &&
			     pt_page_is_clean_cache(pfn_to_page(at));

		/* Without __GFP_COMP, the pages after the first would pass for free ones. */
		step = kind == PAGETUNE_BLOCK_KIND_KERNEL ? pt_allocation_pages(at) : piece ?: 1;
		if (kind == PAGETUNE_BLOCK_KIND_HUGE)
			step = end - at;
		step = min(step, end - at);
		if (cache)
			block.cache += step;
		if (kind == PAGETUNE_BLOCK_KIND_KERNEL || kind == PAGETUNE_BLOCK_KIND_SLAB)
			block.kernel += step;
		if (kind == PAGETUNE_BLOCK_KIND_FREE)
			block.free += step;
		else if (kind == PAGETUNE_BLOCK_KIND_MOVABLE || cache)
			block.movable += step;
		else
			block.kind = max(block.kind, kind);
	}
	if (block.kind == PAGETUNE_BLOCK_KIND_MOVABLE && !pt_block_is_movable_type(pfn))
		block.kind = PAGETUNE_BLOCK_KIND_OTHER_TYPE;
	return block;
}
