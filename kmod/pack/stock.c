// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched.h>
#include <linux/sizes.h>

#include "compat/block_types.h"
#include "core/isolation.h"
#include "core/pressure.h"
#include "pack/stock.h"
#include "pcp/drain.h"

/* Slabs and sockets ask for this order, so smaller pieces are no stock. */
#define STOCK_ORDER	PAGE_ALLOC_COSTLY_ORDER
#define MAX_STOCK	(SZ_16M >> PAGE_SHIFT)
/* Of what a block gives, only a part comes in pieces of STOCK_ORDER. */
#define CREDIT_FACTOR	2
#define MOVES_A_SECOND	(SZ_256M >> PAGE_SHIFT)
#define MAX_BUDGET	(4 * MOVES_A_SECOND)
#define SHORT_PAUSE	DIV_ROUND_UP(HZ, 100)
#define MAX_LOSSES	10U

static atomic64_t counts[PAGETUNE_A_PACK_MAX + 1];

void pt_pack_count(int attribute, u64 amount)
{
	atomic64_add(amount, &counts[attribute]);
}

u64 pt_pack_counted(int attribute)
{
	return atomic64_read(&counts[attribute]);
}

void pt_move_budget_init(struct pt_move_budget *budget)
{
	*budget = (struct pt_move_budget){ MAX_BUDGET, jiffies };
}

static bool has_budget(struct pt_move_budget *budget)
{
	unsigned long now = jiffies, passed = min(now - budget->when, 8UL * HZ);

	budget->pages = min_t(long, budget->pages + passed * MOVES_A_SECOND / HZ, MAX_BUDGET);
	budget->when = now;
	return budget->pages > 0;
}

/* Movable allocations take what is on other lists once their own are empty, near the watermark. */
static unsigned long target_of(struct zone *zone)
{
	return min_t(unsigned long, (min_wmark_pages(zone) - zone->watermark_boost) / 4, MAX_STOCK);
}

static void back_off(struct pt_zone_stocks *zone, unsigned long time)
{
	zone->resume = jiffies + time;
	zone->paused = true;
	pt_pack_count(PAGETUNE_A_PACK_BACKOFFS, 1);
}

/* After a burst the page cache takes the stock back, as it should. So one loss costs nothing. */
static void judge(struct pt_zone_stocks *zone, struct pt_stock *stock, unsigned long target)
{
	if (stock->used + stock->lost < target)
		return;
	stock->losses = stock->lost > stock->used ? min(stock->losses + 1, MAX_LOSSES) : 0;
	if (stock->losses > 1)
		back_off(zone, SHORT_PAUSE << (stock->losses - 2));
	stock->used = 0;
	stock->lost = 0;
}

static void look_at(struct pt_zone_stocks *zone, int type, unsigned long target)
{
	struct pt_stock *stock = pt_stock_of(zone, type);
	unsigned long taken, left;

	if (READ_ONCE(stock->taken) == stock->seen && stock->credit <= 0)
		return;
	left = pt_free_pages_of_type(zone->map.zone, type, STOCK_ORDER, target);
	/* Second, so that what the kernel takes meanwhile does not pass for a loss. */
	taken = READ_ONCE(stock->taken) - stock->seen;
	stock->used += taken;
	stock->lost += stock->left - min(stock->left, left + taken);
	judge(zone, stock, target);
	if (taken > target && !left)
		pt_pack_count(PAGETUNE_A_PACK_FELL_BEHIND, 1);
	WRITE_ONCE(stock->seen, stock->seen + taken);
	stock->left = min(left, target);
	stock->credit = min_t(long, stock->credit + CREDIT_FACTOR * taken, CREDIT_FACTOR * target);
}

/* Moved pages must reach the buddy lists to merge. This CPU is no isolated one. */
static int migrate_and_drain(struct zone *zone, unsigned long pfn, struct pt_emptying *job)
{
	int before = raw_smp_processor_id(), err = pt_block_migrate(pfn, job);
	int after = raw_smp_processor_id();
	u64 freed = 0;

	pt_drain_pageset(NULL, zone, after, 0, &freed);
	if (before != after)
		pt_drain_pageset(NULL, zone, before, 0, &freed);
	return err;
}

/* Then the kernel's demand costs as much page cache, whichever pages go. */
static bool is_full(struct zone *zone)
{
	return pt_zone_usable(zone) < (long)(high_wmark_pages(zone) + 2 * target_of(zone));
}

/* Under min with cache to spare it goes on: there it can only drop pages, which helps. */
static bool is_short(struct zone *zone)
{
	return pt_zone_usable(zone) + pt_zone_clean_cache(zone) / 2 < (long)high_wmark_pages(zone);
}

/* The type changes first, so that what is freed in the block joins the stock. */
static bool add_block(struct pt_zone_stocks *zone, int type, struct pt_move_budget *budget)
{
	struct pt_emptying job = {
		.scope = pt_any_cpu_isolated() ? PT_MOVE_QUIETLY : PT_MOVE_ANY,
		.may_drop = is_full(zone->map.zone),
	};
	unsigned long pfn, cost;
	int err;

	pt_pin_map_update(&zone->map);
	if (!pt_pin_map_take(&zone->map, job.scope, &pfn) ||
	    !pt_block_set_type(zone->map.zone, pfn, type))
		return false;
	err = migrate_and_drain(zone->map.zone, pfn, &job);
	cost = max_t(unsigned long, job.moved + job.dropped, PT_BLOCK_PAGES / 8);
	budget->pages -= cost;
	pt_stock_of(zone, type)->credit -= cost;
	pt_pack_count(PAGETUNE_A_PACK_MOVED_PAGES, job.moved);
	pt_pack_count(PAGETUNE_A_PACK_DROPPED_PAGES, job.dropped);
	pt_pack_count(PAGETUNE_A_PACK_BLOCKS, 1);
	return !err || job.dropped;
}

static bool refill(struct pt_zone_stocks *zone, int type, struct pt_move_budget *budget)
{
	unsigned long target = target_of(zone->map.zone);
	struct pt_stock *stock = pt_stock_of(zone, type);

	look_at(zone, type, target);
	zone->paused = zone->paused && time_before(jiffies, zone->resume);
	if (zone->paused || stock->credit <= 0 || stock->left >= target)
		return false;
	if (!has_budget(budget))
		pt_pack_count(PAGETUNE_A_PACK_FELL_BEHIND, 1);
	else if (!is_short(zone->map.zone) && add_block(zone, type, budget))
		return true;
	back_off(zone, SHORT_PAUSE);
	return false;
}

bool pt_stocks_refill(struct pt_zone_stocks *zone, struct pt_move_budget *budget)
{
	bool more = refill(zone, MIGRATE_UNMOVABLE, budget);

	return refill(zone, MIGRATE_RECLAIMABLE, budget) || more;
}
