/* SPDX-License-Identifier: GPL-2.0-only */
/* One zone's stock of free pages for the kernel, and when it is worth making more. */
#ifndef PT_PACK_STOCK_H
#define PT_PACK_STOCK_H

#include "pack/pin_map.h"

/**
 * struct pt_stock - the free pages of one type
 * @taken: what the kernel has ever allocated of it; written under zone->lock
 * @seen: @taken at the last look
 * @left: the stock at the last look
 * @credit: the pages that may still be made for what was taken
 * @used: what the kernel has taken since the stock was last judged
 * @lost: what others have
 * @losses: how often in a row they took more
 */
struct pt_stock {
	unsigned long taken;
	unsigned long seen;
	unsigned long left;
	long credit;
	unsigned long used;
	unsigned long lost;
	unsigned int losses;
};

/**
 * struct pt_zone_stocks - all that packing knows of a zone
 * @map: its blocks
 * @stocks: the unmovable one and the reclaimable one
 * @resume: no stock is made before this jiffy, if @paused
 * @paused: see @resume
 */
struct pt_zone_stocks {
	struct pt_pin_map map;
	struct pt_stock stocks[2];
	unsigned long resume;
	bool paused;
};

/* The pages that a node may still move now, and when that was last raised. */
struct pt_move_budget {
	long pages;
	unsigned long when;
};

static inline struct pt_stock *pt_stock_of(struct pt_zone_stocks *zone, int type)
{
	return &zone->stocks[type == MIGRATE_RECLAIMABLE];
}

void pt_move_budget_init(struct pt_move_budget *budget);

/* Adds at most one block to each stock. True if there may be more to do. Needs the zones lock. */
bool pt_stocks_refill(struct pt_zone_stocks *zone, struct pt_move_budget *budget);

/* By netlink attribute, from PAGETUNE_A_PACK_MOVED_PAGES on. For any context. */
void pt_pack_count(int attribute, u64 amount);
u64 pt_pack_counted(int attribute);

#endif
