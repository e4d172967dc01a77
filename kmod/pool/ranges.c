// SPDX-License-Identifier: GPL-2.0-only
#include <linux/memory_hotplug.h>

#include "compact/compact.h"
#include "compat/addresses.h"
#include "compat/blocks.h"
#include "compat/pages.h"
#include "compat/slabs.h"
#include "pool/ranges.h"

struct pt_feature pt_feature_range_map = { .name = "range-map" };

int pt_check_range_order(struct pt_request *req, u32 order)
{
	if (order > PT_MAX_RANGE_ORDER || BIT(order) <= MAX_ORDER_NR_PAGES)
		return pt_refuse(req, -ERANGE, "that is not the order of a gigantic page");
	return 0;
}

static void note_slab(struct pt_range *range, struct page *page)
{
	unsigned long cache = pt_slab_cache_of(compound_head(page));
	struct pt_slab_count *slab = range->slabs, *end = slab + ARRAY_SIZE(range->slabs);

	while (slab < end && slab->pages && slab->cache != cache)
		slab++;
	if (!cache || slab == end)
		return;
	if (!slab->pages) {
		pt_reading_begin();
		pt_slab_cache_name(cache, slab->name, sizeof(slab->name));
		pt_reading_end();
	}
	slab->cache = cache;
	slab->pages += !!*slab->name;
}

static enum pagetune_page_use use_of(struct pt_range *range, unsigned long pfn)
{
	struct page *page = pfn_to_online_page(pfn);
	enum pagetune_page_use use;

	if (!page || page_zone(page) != range->zone)
		return PAGETUNE_PAGE_USE_HOLE;
	use = pt_free_piece(pfn) ? PAGETUNE_PAGE_USE_FREE : pt_page_use(page);
	if (use != PAGETUNE_PAGE_USE_HUGETLB && pt_block_is_cma(pfn))
		return PAGETUNE_PAGE_USE_CMA;
	return use;
}

void pt_survey_range(struct zone *zone, unsigned long start, u32 order, struct pt_range *range)
{
	unsigned long pfn, step, end = start + BIT(order);

	*range = (struct pt_range){ .zone = zone, .pfn = start };
	for (pfn = start; pfn < end; pfn += step) {
		enum pagetune_page_use use = use_of(range, pfn);
		u64 *pages = &range->pages[use - 1];

		step = use == PAGETUNE_PAGE_USE_FREE ? pt_free_piece(pfn) : 1;
		step = clamp(step, 1UL, end - pfn);
		if (use == PAGETUNE_PAGE_USE_SLAB)
			note_slab(range, pfn_to_page(pfn));
		if (use == PAGETUNE_PAGE_USE_PINNED && *pages < ARRAY_SIZE(range->pins))
			range->pins[*pages] = pfn;
		*pages += step;
		if (IS_ALIGNED(pfn, PT_BLOCK_PAGES))
			cond_resched();
	}
}

int pt_ranges_init(void)
{
	pt_feature_register(&pt_feature_range_map,
			    pt_feature_off(&pt_feature_block_map) ?: pt_page_uses_init());
	return 0;
}
