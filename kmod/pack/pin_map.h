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
 * @next_update: where pt_pin_map_update() goes on
 * @next_survey: where pt_pin_map_survey() does
 * @last_reset: when all blocks were last made stale
 * @stale: blocks to survey again; anybody may set a bit
 * @ranked: blocks that have pages to give, by rank
 */
struct pt_pin_map {
	struct zone *zone;
	unsigned long first;
	unsigned long blocks;
	unsigned long next_update;
	unsigned long next_survey;
	unsigned long last_reset;
	unsigned long *stale;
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

/* The same, until the whole zone has been seen once. True while there is more. */
bool pt_pin_map_survey(struct pt_pin_map *map);

/* Gives the block whose pages the kernel should get next, and then leaves it out until touched. */
bool pt_pin_map_take(struct pt_pin_map *map, enum pt_migration_scope scope, unsigned long *pfn);

#endif
