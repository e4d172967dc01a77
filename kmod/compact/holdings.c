// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel moves a page to wherever the allocator next offers one, and that is often
 * a block that we mean to empty next. So before each evacuation we allocate free pages
 * as migration would, and hold on to those that lie in planned blocks: they are fenced.
 *
 * A block is planned, then fenced, then opened just before it is taken, and at last
 * settled: forgotten if it was lost, or held whole if it was won. Everything goes back
 * in one step, when the free blocks can no longer be broken up by our own moves.
 */
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "compact/holdings.h"
#include "core/zones.h"
#include "pcp/drain.h"
#include "pcp/features.h"

struct holding {
	struct list_head fenced;
	bool won;
};

/* By block number. */
static DEFINE_XARRAY(holdings);

static struct holding *holding_of(unsigned long pfn)
{
	return xa_load(&holdings, pfn >> pageblock_order);
}

static void free_list(struct list_head *pages)
{
	struct page *page, *next;

	list_for_each_entry_safe(page, next, pages, lru) {
		list_del(&page->lru);
		__free_page(page);
	}
}

bool pt_zone_can_spare(struct zone *zone, int blocks)
{
	return zone_page_state(zone, NR_FREE_PAGES) >=
	       high_wmark_pages(zone) + high_wmark_pages(zone) / 4 + blocks * pageblock_nr_pages;
}

int pt_holdings_plan(unsigned long pfn)
{
	struct holding *holding;
	int err;

	if (holding_of(pfn))
		return 0;
	holding = kzalloc(sizeof(*holding), GFP_KERNEL);
	if (!holding)
		return -ENOMEM;
	INIT_LIST_HEAD(&holding->fenced);
	err = xa_insert(&holdings, pfn >> pageblock_order, holding, GFP_KERNEL);
	if (err)
		kfree(holding);
	return err;
}

/*
 * Allocates as migration will, and so meets the same pages in the same order.
 * Those outside the plan go back, and are then the first to be handed out.
 */
int pt_holdings_fence(struct pt_request *req, struct zone *zone, unsigned long pages)
{
	gfp_t gfp = (GFP_USER & ~__GFP_RECLAIM) | __GFP_MOVABLE | __GFP_THISNODE | __GFP_NOWARN;
	LIST_HEAD(elsewhere);
	int err = 0;

	if (zone_idx(zone) == ZONE_MOVABLE)
		gfp |= __GFP_HIGHMEM;
	while (pages && !err && pt_zone_can_spare(zone, 2)) {
		struct page *page = alloc_pages_node(zone_to_nid(zone), gfp, 0);
		struct holding *holding = page ? holding_of(page_to_pfn(page)) : NULL;

		if (!page)
			break;
		list_add(&page->lru, holding ? &holding->fenced : &elsewhere);
		pages -= !holding;
		if (!pt_zone_can_spare(page_zone(page), 2))
			break;
		err = pt_checkpoint(req);
	}
	free_list(&elsewhere);
	return err;
}

void pt_holdings_open(unsigned long pfn)
{
	free_list(&holding_of(pfn)->fenced);
}

void pt_holdings_settle(unsigned long pfn, bool won)
{
	struct holding *holding = holding_of(pfn);

	free_list(&holding->fenced);
	holding->won = won;
	if (!won)
		kfree(xa_erase(&holdings, pfn >> pageblock_order));
}

bool pt_holdings_won(unsigned long pfn)
{
	return holding_of(pfn) && holding_of(pfn)->won;
}

/* The last pages would wait on this CPU's list, unmerged and first in line for reuse. */
static void free_block(unsigned long pfn, bool may_drain)
{
	struct zone *zone = page_zone(pfn_to_page(pfn));
	int cpu = raw_smp_processor_id();
	unsigned long offset;
	u64 drained = 0;

	for (offset = 0; offset < pageblock_nr_pages; offset++)
		__free_page(pfn_to_page(pfn + offset));
	if (!may_drain)
		return;
	pt_drain_pageset(NULL, zone, cpu, 0, &drained);
	pt_drain_pageset(NULL, zone, raw_smp_processor_id(), 0, &drained);
}

u64 pt_holdings_free(void)
{
	bool may_drain = !pt_feature_off(&pt_feature_remote_drain) && pt_zones_trylock();
	struct holding *holding;
	unsigned long block;
	u64 won = 0;

	xa_for_each(&holdings, block, holding) {
		free_list(&holding->fenced);
		if (holding->won)
			free_block(block << pageblock_order, may_drain);
		won += holding->won;
		kfree(holding);
		cond_resched();
	}
	xa_destroy(&holdings);
	if (may_drain)
		pt_zones_unlock();
	return won;
}
