// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

#include "compat/blocks.h"
#include "compat/stalling.h"
#include "core/event.h"
#include "core/zones.h"
#include "pcp/lock_stat.h"
#include "stalls/levels.h"

/* A zone keeps its place, so that old minutes stay right after hotplug. */
static struct place {
	struct zone *zone;
	s32 least;
} places[PAGETUNE_HISTORY_ZONES];

static atomic64_t changes;
static struct pt_waits last_waits;
static atomic_t untimed;
static unsigned long last_kills, last_throttles;

/* A lost update is between two values that are both about the least. */
static void note_zone(struct place *place, struct zone *zone)
{
	s32 distance = clamp_t(long, zone_page_state(zone, NR_FREE_PAGES) - min_wmark_pages(zone),
			       S32_MIN, S32_MAX - 1);

	if (distance < READ_ONCE(place->least) && populated_zone(zone))
		WRITE_ONCE(place->least, distance);
}

void pt_levels_note_node(int nid)
{
	struct place *place;
	struct zone *zone;

	for (place = places; place < places + ARRAY_SIZE(places); place++) {
		zone = READ_ONCE(place->zone);
		if (!zone)
			break;
		if (zone_to_nid(zone) == nid)
			note_zone(place, zone);
	}
}

void pt_levels_note_untimed(void)
{
	atomic_inc(&untimed);
}

/* While a CPU goes offline its count is in two places, or in none. */
static unsigned long growth_of(unsigned long *last, unsigned long now)
{
	unsigned long before = *last;

	*last = max(now, before);
	return *last - before;
}

/* NULL if all are taken. */
static struct place *place_of(struct zone *zone)
{
	struct place *place;

	for (place = places; place < places + ARRAY_SIZE(places); place++) {
		if (!place->zone)
			WRITE_ONCE(place->zone, zone);
		if (place->zone == zone)
			return place;
	}
	return NULL;
}

int pt_levels_zone(int place)
{
	return places[place].zone ? pt_zone_index(places[place].zone) : -1;
}

static unsigned long free_blocks(struct zone *zone)
{
	unsigned long blocks = 0;
	int order;

	for (order = PT_BLOCK_ORDER; order <= ilog2(MAX_ORDER_NR_PAGES); order++)
		blocks += READ_ONCE(zone->free_area[order].nr_free) << (order - PT_BLOCK_ORDER);
	return blocks;
}

void pt_levels_sample(void)
{
	struct pt_waits waits = pt_lock_waits_ever();
	struct pt_minute sample = {
		.lock_waits = waits.count - last_waits.count,
		.lock_wait_ns = waits.nanoseconds - last_waits.nanoseconds,
		.changes = atomic64_xchg(&changes, 0),
		.kills = growth_of(&last_kills, pt_oom_kills()),
		.untimed = atomic_xchg(&untimed, 0) +
			   growth_of(&last_throttles, pt_reserve_throttles()),
	};
	struct zone *zone;
	int index;

	last_waits = waits;
	pt_for_each_zone(zone) {
		struct place *place = zone_managed_pages(zone) ? place_of(zone) : NULL;

		if (place)
			note_zone(place, zone);
		sample.huge_blocks += free_blocks(zone);
	}
	if (pt_blocks_size_init())
		sample.huge_blocks = U32_MAX;
	for (index = 0; index < ARRAY_SIZE(places); index++)
		sample.distances[index] = xchg(&places[index].least, S32_MAX);
	pt_history_sample(&sample);
}

static int note_change(struct notifier_block *block, unsigned long type, void *event)
{
	atomic64_or(BIT_ULL(type), &changes);
	return NOTIFY_OK;
}

static struct notifier_block listener = { .notifier_call = note_change };

void pt_levels_start(void)
{
	int index;

	for (index = 0; index < ARRAY_SIZE(places); index++)
		places[index] = (struct place){ .least = S32_MAX };
	atomic64_set(&changes, 0);
	last_waits = pt_lock_waits_ever();
	last_kills = pt_oom_kills();
	last_throttles = pt_reserve_throttles();
	atomic_set(&untimed, 0);
	pt_event_listen(&listener);
}

void pt_levels_stop(void)
{
	pt_event_unlisten(&listener);
}
