// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel moves a page to wherever the allocator next offers one, and that is often
 * a block that we mean to empty next. So before each evacuation we allocate free pages
 * as migration would, and hold on to those that lie in planned blocks: they are fenced.
 *
 * A block is planned, then fenced, then opened just before it is taken, and at last
 * settled: forgotten if it was lost, or held whole if it was won. Everything goes back
 * in one step, when the free blocks can no longer be broken up by our own moves. In a
 * shortage the pages go back early, from any task, and only the records stay.
 */
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "compact/holdings.h"
#include "compat/blocks.h"
#include "core/pressure.h"
#include "core/zones.h"
#include "pcp/drain.h"
#include "pcp/features.h"

struct holding {
	struct list_head fenced;
	bool won;
};

/* By block number. */
static DEFINE_XARRAY(holdings);
/* By pt_zone_index(). */
static unsigned long *zone_pages;
/* Covers those, what is in each holding, and erasing one. Nothing is allocated under it. */
static DEFINE_SPINLOCK(pages_lock);
/* Counts the times that pages went back early. */
static atomic_t yields;

int pt_holdings_init(void)
{
	zone_pages = kvcalloc(pt_zone_slots(), sizeof(*zone_pages), GFP_KERNEL);
	return zone_pages ? 0 : -ENOMEM;
}

void pt_holdings_exit(void)
{
	kvfree(zone_pages);
}

static struct holding *holding_of(unsigned long pfn)
{
	return xa_load(&holdings, pfn >> PT_BLOCK_ORDER);
}

unsigned long pt_holdings_pages(struct zone *zone)
{
	return READ_ONCE(zone_pages[pt_zone_index(zone)]);
}

static void account(struct page *page, long pages)
{
	struct zone *zone = page_zone(page);

	lockdep_assert_held(&pages_lock);
	WRITE_ONCE(zone_pages[pt_zone_index(zone)], pt_holdings_pages(zone) + pages);
}

static void free_list(struct list_head *pages)
{
	struct page *page, *next;

	list_for_each_entry_safe(page, next, pages, lru) {
		list_del(&page->lru);
		__free_page(page);
	}
}

static long margin_with(struct zone *zone, int blocks)
{
	return high_wmark_pages(zone) + high_wmark_pages(zone) / 4 + blocks * PT_BLOCK_PAGES;
}

/* Whether holding this many more blocks still leaves a margin before reclaim wakes. */
static bool can_spare(struct zone *zone, int blocks)
{
	return pt_zone_usable(zone) >= margin_with(zone, blocks);
}

/*
 * Page cache keeps most zones between their low and high watermarks for good, so half of what is
 * clean counts, as in si_mem_available(). Below the low watermark, where pages would move to other
 * nodes and kswapd would wake, we hold one block at most. A lower zone can stay at its min
 * watermark, since pgdat_balanced() is content with any one zone of the node.
 */
bool pt_zone_can_give_block(struct zone *zone)
{
	long cache = zone_page_state(zone, NR_ZONE_INACTIVE_FILE) +
		     zone_page_state(zone, NR_ZONE_ACTIVE_FILE) -
		     zone_page_state(zone, NR_ZONE_WRITE_PENDING);
	long least = pt_holdings_pages(zone) ? low_wmark_pages(zone) + PT_BLOCK_PAGES :
					       min_wmark_pages(zone) / 2;
	long usable = pt_zone_usable(zone);

	return usable >= least && usable + max(cache, 0L) / 2 >= margin_with(zone, 1);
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
	err = xa_insert(&holdings, pfn >> PT_BLOCK_ORDER, holding, GFP_KERNEL);
	if (err)
		kfree(holding);
	return err;
}

/* Returns false for a page outside the plan. */
static bool fence_page(struct page *page)
{
	struct holding *holding = holding_of(page_to_pfn(page));

	if (!holding)
		return false;
	spin_lock(&pages_lock);
	list_add(&page->lru, &holding->fenced);
	account(page, 1);
	spin_unlock(&pages_lock);
	return true;
}

/*
 * Allocates as migration will, and so meets the same pages in the same order.
 * Those outside the plan go back, and are then the first to be handed out.
 */
int pt_holdings_fence(struct pt_request *req, struct zone *zone, unsigned long pages)
{
	gfp_t gfp = (GFP_USER & ~__GFP_RECLAIM) | __GFP_MOVABLE | __GFP_THISNODE | __GFP_NOWARN;
	int yields_before = atomic_read(&yields);
	LIST_HEAD(elsewhere);
	int err = 0;

	if (zone_idx(zone) == ZONE_MOVABLE)
		gfp |= __GFP_HIGHMEM;
	while (pages && !err && can_spare(zone, 2)) {
		struct page *page = alloc_pages_node(zone_to_nid(zone), gfp, 0);
		struct zone *source;

		if (!page)
			break;
		source = page_zone(page);
		if (!fence_page(page)) {
			list_add(&page->lru, &elsewhere);
			pages--;
		}
		if (!can_spare(source, 2) || atomic_read(&yields) != yields_before)
			break;
		err = pt_checkpoint(req);
	}
	free_list(&elsewhere);
	return err;
}

/* The last pages would wait on this CPU's list, unmerged and first in line for reuse. */
static void drain_own_list(struct zone *zone, int earlier_cpu)
{
	u64 drained = 0;

	if (pt_feature_off(&pt_feature_remote_drain))
		return;
	pt_drain_pageset(NULL, zone, earlier_cpu, 0, &drained);
	pt_drain_pageset(NULL, zone, raw_smp_processor_id(), 0, &drained);
}

/* Frees what a block holds, unless that is outside @zone, and returns how many pages. */
static unsigned long free_holding(unsigned long pfn, struct zone *zone)
{
	unsigned long fenced = 0, won = 0, offset;
	struct holding *holding;
	struct page *page, *next;
	LIST_HEAD(pages);

	spin_lock(&pages_lock);
	holding = holding_of(pfn);
	if (holding && holding->won && (!zone || page_zone(pfn_to_page(pfn)) == zone)) {
		WRITE_ONCE(holding->won, false);
		won = PT_BLOCK_PAGES;
		account(pfn_to_page(pfn), -won);
	} else if (holding) {
		/* A block can straddle two zones. */
		list_for_each_entry_safe(page, next, &holding->fenced, lru) {
			if (zone && page_zone(page) != zone)
				continue;
			list_move_tail(&page->lru, &pages);
			account(page, -1);
			fenced++;
		}
	}
	spin_unlock(&pages_lock);

	free_list(&pages);
	for (offset = 0; offset < won; offset++)
		__free_page(pfn_to_page(pfn + offset));
	return fenced + won;
}

void pt_holdings_open(unsigned long pfn)
{
	free_holding(pfn, NULL);
}

static void forget(unsigned long pfn)
{
	struct holding *holding;

	spin_lock(&pages_lock);
	holding = xa_erase(&holdings, pfn >> PT_BLOCK_ORDER);
	spin_unlock(&pages_lock);
	kfree(holding);
}

void pt_holdings_settle(unsigned long pfn, bool won)
{
	free_holding(pfn, NULL);
	if (!won) {
		forget(pfn);
		return;
	}
	spin_lock(&pages_lock);
	WRITE_ONCE(holding_of(pfn)->won, true);
	account(pfn_to_page(pfn), PT_BLOCK_PAGES);
	spin_unlock(&pages_lock);
}

bool pt_holdings_won(unsigned long pfn)
{
	return holding_of(pfn) && READ_ONCE(holding_of(pfn)->won);
}

bool pt_holdings_has(unsigned long pfn)
{
	struct holding *holding;
	bool has;

	spin_lock(&pages_lock);
	holding = holding_of(pfn);
	has = holding && (holding->won || !list_empty(&holding->fenced));
	spin_unlock(&pages_lock);
	return has;
}

unsigned long pt_holdings_yield(struct zone *zone)
{
	unsigned long block, freed = 0;
	struct holding *holding;

	atomic_inc(&yields);
	xa_for_each(&holdings, block, holding) {
		int cpu = raw_smp_processor_id();
		unsigned long pages = free_holding(block << PT_BLOCK_ORDER, zone);

		if (pages)
			drain_own_list(zone, cpu);
		freed += pages;
		cond_resched();
	}
	return freed;
}

u64 pt_holdings_free(void)
{
	struct holding *holding;
	unsigned long block;
	u64 won = 0;

	xa_for_each(&holdings, block, holding) {
		unsigned long pfn = block << PT_BLOCK_ORDER;
		int cpu = raw_smp_processor_id();
		struct zone *zone = NULL;

		/* Only a page that we hold is sure to be online. */
		spin_lock(&pages_lock);
		if (holding->won)
			zone = page_zone(pfn_to_page(pfn));
		spin_unlock(&pages_lock);
		if (free_holding(pfn, NULL) && zone) {
			drain_own_list(zone, cpu);
			won++;
		}
		forget(pfn);
		cond_resched();
	}
	return won;
}
