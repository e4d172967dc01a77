// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bitmap.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "compact/survey.h"
#include "compat/block_types.h"
#include "pack/pin_map.h"

#define NO_RANK		(-1)
#define UPDATE_BLOCKS	max(SZ_64K / PT_BLOCK_PAGES, 1UL)
#define TAKE_TRIES	32
/* A minute, and one more for each 64 GiB of pages of 4 KiB. */
#define RESET_GAP(map)	((1 + (map)->blocks * PT_BLOCK_PAGES / SZ_16M) * 60 * HZ)

static unsigned long first_block(struct zone *zone)
{
	return zone->zone_start_pfn >> PT_BLOCK_ORDER;
}

static unsigned long end_block(struct zone *zone)
{
	return DIV_ROUND_UP(zone_end_pfn(zone), PT_BLOCK_PAGES);
}

bool pt_pin_map_fits(const struct pt_pin_map *map, struct zone *zone)
{
	return map->first == first_block(zone) && map->first + map->blocks == end_block(zone);
}

static void make_all_stale(struct pt_pin_map *map)
{
	bitmap_fill(map->stale, map->blocks);
	map->next_survey = 0;
	map->last_reset = jiffies;
}

int pt_pin_map_init(struct pt_pin_map *map, struct zone *zone)
{
	unsigned long first = first_block(zone), end = end_block(zone), words, *bitmaps;
	int rank;

	/* Hotplug may be resizing the zone. Its notifier has the map checked again. */
	if (end <= first)
		return -EAGAIN;
	words = BITS_TO_LONGS(end - first);
	bitmaps = kvzalloc_node((1 + PT_PIN_RANKS) * words * sizeof(long),
				GFP_KERNEL | __GFP_NOWARN, zone_to_nid(zone));
	if (!bitmaps)
		return -ENOMEM;
	*map = (struct pt_pin_map){
		.zone = zone,
		.first = first,
		.blocks = end - first,
		.stale = bitmaps,
	};
	for (rank = 0; rank < PT_PIN_RANKS; rank++)
		map->ranked[rank] = bitmaps + (1 + rank) * words;
	make_all_stale(map);
	return 0;
}

void pt_pin_map_exit(struct pt_pin_map *map)
{
	kvfree(map->stale);
}

static unsigned long pfn_of(const struct pt_pin_map *map, unsigned long block)
{
	return (map->first + block) << PT_BLOCK_ORDER;
}

/*
 * A pinned block is lost to huge pages anyway, so any fair share of it will do. One with no pin
 * must come nearly whole, or the kernel's pages would spread over many.
 */
static int rank_of(unsigned long pfn, struct pt_block found, unsigned long movable)
{
	/* A hole has no type to read. */
	if (found.kind == PAGETUNE_BLOCK_KIND_HOLE || found.kind >= PAGETUNE_BLOCK_KIND_HUGE ||
	    !pt_block_has_plain_type(pfn))
		return NO_RANK;
	if (movable + (pt_block_is_movable_type(pfn) ? found.free : 0) < PT_BLOCK_PAGES / 8)
		return NO_RANK;
	if (found.kernel)
		return 1 + (found.kernel - 1) * (PT_PIN_RANKS - 1) / PT_BLOCK_PAGES;
	return movable + found.free >= PT_BLOCK_PAGES * 3 / 4 ? 0 : NO_RANK;
}

static void set_rank(struct pt_pin_map *map, unsigned long block, int wanted)
{
	int rank;

	for (rank = 0; rank < PT_PIN_RANKS; rank++)
		__assign_bit(block, map->ranked[rank], rank == wanted);
}

static struct pt_block survey(struct pt_pin_map *map, unsigned long block)
{
	clear_bit(block, map->stale);
	return pt_survey_block(map->zone, pfn_of(map, block));
}

/* False once *@next has reached the end. */
static bool survey_stale(struct pt_pin_map *map, unsigned long *next)
{
	unsigned long done;

	for (done = 0; done < UPDATE_BLOCKS; done++) {
		unsigned long block = find_next_bit(map->stale, map->blocks, *next);
		struct pt_block found;

		*next = min(block + 1, map->blocks);
		if (block == map->blocks)
			return false;
		found = survey(map, block);
		set_rank(map, block, rank_of(pfn_of(map, block), found, found.movable));
		cond_resched();
	}
	return true;
}

void pt_pin_map_update(struct pt_pin_map *map)
{
	if (!survey_stale(map, &map->next_update))
		map->next_update = 0;
}

bool pt_pin_map_survey(struct pt_pin_map *map)
{
	return survey_stale(map, &map->next_survey);
}

/* The lowest of its rank, so that whole ranges of 1 GiB stay unpinned higher up. */
static int best_ranked(const struct pt_pin_map *map, unsigned long *block)
{
	int rank;

	for (rank = PT_PIN_RANKS - 1; rank >= 0; rank--) {
		*block = find_first_bit(map->ranked[rank], map->blocks);
		if (*block < map->blocks)
			return rank;
	}
	return NO_RANK;
}

bool pt_pin_map_take(struct pt_pin_map *map, enum pt_migration_scope scope, unsigned long *pfn)
{
	int tries, expected, rank;
	unsigned long block;

	for (tries = 0; tries < TAKE_TRIES; tries++) {
		struct pt_block found;

		expected = best_ranked(map, &block);
		if (expected == NO_RANK) {
			/* Nothing tells when a block loses its huge or locked pages. */
			if (time_after(jiffies, map->last_reset + RESET_GAP(map)))
				make_all_stale(map);
			return false;
		}
		*pfn = pfn_of(map, block);
		found = survey(map, block);
		rank = rank_of(*pfn, found, found.movable);
		if (rank != NO_RANK && scope != PT_MOVE_ANY)
			rank = rank_of(*pfn, found, pt_block_migratable(*pfn, scope));
		set_rank(map, block, rank >= expected ? NO_RANK : rank);
		if (rank >= expected)
			return true;
		cond_resched();
	}
	return false;
}
