// SPDX-License-Identifier: GPL-2.0-only
#include <linux/memory_hotplug.h>

#include "compact/survey.h"
#include "compat/blocks.h"

static bool whole_block_in(struct zone *zone, unsigned long pfn)
{
	unsigned long last = pfn + pageblock_nr_pages - 1;

	return zone_spans_pfn(zone, pfn) && zone_spans_pfn(zone, last) &&
	       pfn_to_online_page(pfn) && pfn_to_online_page(last) &&
	       page_zone(pfn_to_page(pfn)) == zone && page_zone(pfn_to_page(last)) == zone;
}

/* The pages of the free piece that starts at @pfn, or 0. */
static unsigned long free_piece(unsigned long pfn)
{
	struct page *page = pfn_to_page(pfn);
	unsigned long order = PageBuddy(page) ? READ_ONCE(page->private) : BITS_PER_LONG;

	return order <= ilog2(MAX_ORDER_NR_PAGES) ? BIT(order) : 0;
}

/* Only the first page of a free piece is marked, and that may lie in an earlier block. */
static bool block_is_free(unsigned long pfn)
{
	unsigned long size;

	for (size = pageblock_nr_pages; size <= MAX_ORDER_NR_PAGES; size *= 2)
		if (pfn_to_online_page(ALIGN_DOWN(pfn, size)) &&
		    free_piece(ALIGN_DOWN(pfn, size)) >= size)
			return true;
	return false;
}

/* Whether something besides page tables, a cache and one per-CPU batch holds a base page. */
static bool has_extra_references(struct page *page, unsigned long flags)
{
	bool in_swap_cache = (flags & BIT(PG_swapbacked)) && (flags & BIT(PG_swapcache));
	bool anonymous = (unsigned long)READ_ONCE(page->mapping) & 1;
	int known = atomic_read(&page->_mapcount) + 1;

	known += !anonymous || in_swap_cache;
	known += !!(flags & BIT(PG_private));
	known += !(flags & BIT(PG_lru));
	return page_ref_count(page) > known;
}

/* Calls a page on a per-CPU list free: taking a block drains those. */
static enum pagetune_block_kind kind_of_page(struct page *page)
{
	struct page *head = compound_head(page);
	unsigned long flags = pt_page_flags(head);
	bool compound = head != page || (flags & BIT(PG_head));

	if (flags & BIT(PG_reserved))
		return PAGETUNE_BLOCK_KIND_RESERVED;
	if (PageSlab(head))
		return PAGETUNE_BLOCK_KIND_SLAB;
	if (compound && compound_order(head) >= pageblock_order)
		return PAGETUNE_BLOCK_KIND_HUGE;
	if (PageHWPoison(page))
		return PAGETUNE_BLOCK_KIND_RESERVED;
	if (!compound && !page_ref_count(page))
		return PAGETUNE_BLOCK_KIND_FREE;
	/* A new anonymous page waits in a per-CPU batch before it joins the LRU. */
	if (!(flags & (BIT(PG_lru) | BIT(PG_swapbacked))))
		return PAGETUNE_BLOCK_KIND_KERNEL;
	if (flags & (BIT(PG_mlocked) | BIT(PG_unevictable)))
		return PAGETUNE_BLOCK_KIND_MLOCKED;
	if (flags & BIT(PG_writeback))
		return PAGETUNE_BLOCK_KIND_WRITEBACK;
	if (!compound && has_extra_references(page, flags))
		return PAGETUNE_BLOCK_KIND_PINNED;
	return PAGETUNE_BLOCK_KIND_MOVABLE;
}

struct pt_block pt_survey_block(struct zone *zone, unsigned long pfn)
{
	struct pt_block block = { .kind = PAGETUNE_BLOCK_KIND_MOVABLE };
	unsigned long end = pfn + pageblock_nr_pages, at, step;

	if (!whole_block_in(zone, pfn))
		return (struct pt_block){ .kind = PAGETUNE_BLOCK_KIND_HOLE };
	if (block_is_free(pfn))
		return (struct pt_block){ PAGETUNE_BLOCK_KIND_FREE, pageblock_nr_pages };

	for (at = pfn; at < end; at += step) {
		unsigned long piece = min(free_piece(at), end - at);
		enum pagetune_block_kind kind =
			piece ? PAGETUNE_BLOCK_KIND_FREE : kind_of_page(pfn_to_page(at));

		step = piece ?: 1;
		if (kind == PAGETUNE_BLOCK_KIND_FREE)
			block.free += step;
		else if (kind == PAGETUNE_BLOCK_KIND_MOVABLE)
			block.movable++;
		else
			block.kind = max(block.kind, kind);
	}
	if (block.kind == PAGETUNE_BLOCK_KIND_MOVABLE && !pt_block_is_movable_type(pfn))
		block.kind = PAGETUNE_BLOCK_KIND_OTHER_TYPE;
	return block;
}
