/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How far the kernel's pages pin each block of a zone, and so which block should take more. It is
 * kept up block by block, and so is a hint. Only its node's thread uses it, under the zones lock.
 */
#ifndef PT_PACK_PIN_MAP_H
#define PT_PACK_PIN_MAP_H

#include <linux/bitops.h>
#include <linux/mmzone.h>

#include "compat/blocks.h"
#include "compat/migration.h"

/* Rank 0 is for blocks with no pin; the higher ones divide a block's pages evenly. */
#define PT_PIN_RANKS	9

/**
 * struct pt_pin_map - one zone's blocks
 * @zone: which may have been resized since
 * @first: the number of the first block, counted from page frame 0
 * @blocks: how many there are
 * @pinned_blocks: the weight of @pinned; anybody may read it
 * @pinned_pages: the sum of @pins; anybody may read it
 * @next_update: where pt_pin_map_update() goes on
 * @next_count: where pt_pin_map_count() does
 * @last_reset: when all blocks were last made stale
 * @pins: the kernel's pages in each block
 * @stale: blocks to survey again; anybody may set a bit
 * @pinned: blocks that have @pins
 * @ranked: blocks that have pages to give, by rank
 */
struct pt_pin_map {
	struct zone *zone;
	unsigned long first;
	unsigned long blocks;
	unsigned long pinned_blocks;
	unsigned long pinned_pages;
	unsigned long next_update;
	unsigned long next_count;
	unsigned long last_reset;
	u16 *pins;
	unsigned long *stale;
	unsigned long *pinned;
	unsigned long *ranked[PT_PIN_RANKS];
};

/* Every block starts stale. These three need no lock. pt_pin_map_exit() accepts a zeroed map. */
int pt_pin_map_init(struct pt_pin_map *map, struct zone *zone);
void pt_pin_map_exit(struct pt_pin_map *map);
bool pt_pin_map_fits(const struct pt_pin_map *map, struct zone *zone);

/* For any context. */
static inline void pt_pin_map_touch(struct pt_pin_map *map, unsigned long pfn)
{
	unsigned long block = (pfn >> PT_BLOCK_ORDER) - map->first;

	if (block < map->blocks && !test_bit(block, map->stale))
		set_bit(block, map->stale);
}

/* Surveys a bounded number of stale blocks. */
void pt_pin_map_update(struct pt_pin_map *map);

/*
 * Nothing tells of the kernel's frees, so a count surveys the pinned blocks too. Each call of
 * pt_pin_map_count() does a bounded part, and says whether there is more.
 */
void pt_pin_map_begin_count(struct pt_pin_map *map);
bool pt_pin_map_count(struct pt_pin_map *map);

/* Gives the block whose pages the kernel should get next, and then leaves it out until touched. */
bool pt_pin_map_take(struct pt_pin_map *map, enum pt_migration_scope scope, unsigned long *pfn);

#endif
