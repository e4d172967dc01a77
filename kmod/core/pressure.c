// SPDX-License-Identifier: GPL-2.0-only
/*
 * Three things call the reclaimers. Our thread polls the zones, which catches a slow decline and
 * allocations that never reclaim. A shrinker catches a fast one. The OOM notifier is the last
 * resort, and cancels the kill if enough was freed. None is in the path of an allocation
 * that finds memory, and none takes a lock.
 */
#include <linux/module.h>
#include <linux/oom.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmstat.h>

#include "compat/oom.h"
#include "compat/shrinker.h"
#include "core/fault.h"
#include "core/hotplug.h"
#include "core/pressure.h"
#include "core/rescue.h"
#include "core/worker.h"
#include "core/zones.h"

/* A shortage that lasts must not turn the lists off: they spare the zone's lock. */
#define MIN_RECLAIM	(SZ_1M >> PAGE_SHIFT)
#define RECLAIM_GAP	(HZ / 10)
#define RECOVERY_TIME	(2 * HZ)
#define MIN_RESCUE	(SZ_128K >> PAGE_SHIFT)

struct zone_state {
	unsigned long last_short;
	unsigned long last_reclaim;
	bool pressed;
};

static bool early_reclaim = true;
module_param(early_reclaim, bool, 0444);
MODULE_PARM_DESC(early_reclaim, "for testing: with 0, only the OOM path gives memory back");

static LIST_HEAD(reclaimers);
/* By pt_zone_index(). */
static struct zone_state *states;
/* Set by reclaim_early(). A task already in __alloc_pages_may_oom() has missed those pages. */
static atomic_t just_reclaimed;

static struct pt_reclaimer *next_active(struct pt_reclaimer *reclaimer)
{
	reclaimer = list_prepare_entry(reclaimer, &reclaimers, link);
	list_for_each_entry_continue(reclaimer, &reclaimers, link)
		if (reclaimer->active())
			return reclaimer;
	return NULL;
}

#define for_each_active(reclaimer) \
	for (reclaimer = next_active(NULL); reclaimer; reclaimer = next_active(reclaimer))

void pt_reclaimer_register(struct pt_reclaimer *reclaimer)
{
	list_add(&reclaimer->link, &reclaimers);
}

/* lowmem_reserve counts as unusable, unless it is about all of the zone. */
static long unusable(struct zone *zone)
{
	long reserve = READ_ONCE(zone->lowmem_reserve[MAX_NR_ZONES - 1]);

	if (reserve + 2 * high_wmark_pages(zone) >= zone_managed_pages(zone))
		reserve = 0;
	return reserve + zone_page_state(zone, NR_FREE_CMA_PAGES);
}

long pt_zone_usable(struct zone *zone)
{
	return zone_page_state(zone, NR_FREE_PAGES) - unusable(zone);
}

long pt_zone_clean_cache(struct zone *zone)
{
	long cache = zone_page_state(zone, NR_ZONE_INACTIVE_FILE) +
		     zone_page_state(zone, NR_ZONE_ACTIVE_FILE) -
		     zone_page_state(zone, NR_ZONE_WRITE_PENDING);

	return max(cache, 0L);
}

/* Page cache keeps most machines at their watermarks for good, and that is no shortage. */
static bool has_room(struct zone *zone, long wanted)
{
	long usable = pt_zone_usable(zone);

	return usable >= (long)min_wmark_pages(zone) &&
	       usable + pt_zone_clean_cache(zone) / 2 >= wanted;
}

static bool is_short(struct zone *zone)
{
	return zone_managed_pages(zone) > high_wmark_pages(zone) &&
	       !has_room(zone, high_wmark_pages(zone));
}

/* In the OOM path the per-CPU deltas of NR_FREE_PAGES matter, so this takes the snapshot. */
static bool is_exhausted(struct zone *zone)
{
	bool exhausted;

	rcu_read_lock();
	exhausted = pt_pagesets_stay(zone) && zone_managed_pages(zone) > high_wmark_pages(zone) &&
		    zone_page_state_snapshot(zone, NR_FREE_PAGES) <
		    high_wmark_pages(zone) + unusable(zone);
	rcu_read_unlock();
	return exhausted;
}

bool pt_zone_pressed(struct zone *zone)
{
	return READ_ONCE(states[pt_zone_index(zone)].pressed);
}

static void press(struct zone *zone)
{
	struct zone_state *state = &states[pt_zone_index(zone)];

	WRITE_ONCE(state->last_short, jiffies);
	if (!READ_ONCE(state->pressed)) {
		WRITE_ONCE(state->pressed, true);
		pt_worker_wake();
	}
}

static bool is_recent(unsigned long then, unsigned long span)
{
	return then && jiffies - then < span;
}

/* Also notes that the zone is short. */
static unsigned long pages_due(struct zone *zone)
{
	struct pt_reclaimer *reclaimer;
	unsigned long pages = 0;

	if (!early_reclaim || !is_short(zone))
		return 0;
	press(zone);
	if (is_recent(READ_ONCE(states[pt_zone_index(zone)].last_reclaim), RECLAIM_GAP))
		return 0;
	for_each_active(reclaimer)
		if (reclaimer->count)
			pages = max(pages, reclaimer->count(zone));
	return pages < MIN_RECLAIM ? 0 : pages;
}

static unsigned long reclaim_early(struct zone *zone)
{
	struct pt_reclaimer *reclaimer;
	unsigned long freed = 0;

	if (!pages_due(zone))
		return 0;
	WRITE_ONCE(states[pt_zone_index(zone)].last_reclaim, jiffies);
	atomic_xchg(&just_reclaimed, 1);
	for_each_active(reclaimer)
		if (reclaimer->count && reclaimer->count(zone))
			freed += reclaimer->release(zone, PT_ZONE_SHORT);
	return freed;
}

static unsigned long sum_over_node(int nid, unsigned long (*visit)(struct zone *zone))
{
	unsigned long pages = 0;
	int index;

	for (index = nid * MAX_NR_ZONES; index < (nid + 1) * MAX_NR_ZONES; index++) {
		struct zone *zone = pt_zone_at(index);

		pages += zone ? visit(zone) : 0;
	}
	return pages;
}

static unsigned long shrinker_count(struct shrinker *shrinker, struct shrink_control *control)
{
	return next_active(NULL) ? sum_over_node(control->nid, pages_due) : 0;
}

static unsigned long shrinker_scan(struct shrinker *shrinker, struct shrink_control *control)
{
	return sum_over_node(control->nid, reclaim_early) ?: SHRINK_STOP;
}

static bool has_recovered(struct zone *zone)
{
	return !is_recent(READ_ONCE(states[pt_zone_index(zone)].last_short), RECOVERY_TIME) &&
	       has_room(zone, min(2 * high_wmark_pages(zone), zone_managed_pages(zone) * 3 / 4));
}

static bool poll_zones(void)
{
	bool active = next_active(NULL);
	struct zone *zone;

	pt_for_each_zone(zone) {
		if (!active || has_recovered(zone))
			WRITE_ONCE(states[pt_zone_index(zone)].pressed, false);
		if (active)
			reclaim_early(zone);
	}
	return pt_rescue_poll() || active;
}

/* Takes from every zone, so that nothing is left at a kill, but counts only where it helps. */
static unsigned long reclaim_all(struct pt_reclaimer *reclaimer, struct zone **best)
{
	unsigned long helpful = 0, most = 0;
	struct zone *zone;

	pt_for_each_zone(zone) {
		bool exhausted = is_exhausted(zone);
		unsigned long freed = reclaimer->release(zone, PT_OUT_OF_MEMORY);

		if (exhausted)
			press(zone);
		if (exhausted || reclaimer->earns)
			helpful += freed;
		if (exhausted && freed > most) {
			most = freed;
			*best = zone;
		}
	}
	return helpful;
}

static bool any_exhausted(void)
{
	struct zone *zone;

	pt_for_each_zone(zone)
		if (is_exhausted(zone))
			return true;
	return false;
}

/* The kernel's oom_lock serializes this. Adding to *@data cancels the kill. */
static int before_oom_kill(struct notifier_block *block, unsigned long unused, void *data)
{
	struct pt_rescue rescue = { .retry = PT_RETRY_USELESS };
	unsigned long helpful = 0, *freed = data;
	struct pt_reclaimer *reclaimer, *rescuer = NULL;
	enum pt_retry earned = PT_RETRY_USELESS;

	/* sysrq-f is to kill, however much is free. */
	if (pt_oom_is_manual()) {
		pt_rescue_admit(rescue);
		return NOTIFY_DONE;
	}
	for_each_active(reclaimer) {
		unsigned long pages = reclaim_all(reclaimer, &rescue.zone);

		helpful += pages;
		if (pages)
			earned = max(earned, reclaimer->earns);
		/* An earlier notifier, such as a balloon's, may have cancelled the kill already. */
		if (pages >= MIN_RESCUE && reclaimer->rescued && !*freed)
			rescuer = reclaimer;
	}
	if (atomic_xchg(&just_reclaimed, 0) || helpful >= MIN_RESCUE)
		rescue.retry = PT_RETRY_DOUBTFUL;
	if (helpful >= MIN_RESCUE && !any_exhausted())
		rescue.retry = PT_RETRY_LIKELY;
	rescue.retry = max(rescue.retry, earned);
	rescue.averted = rescuer ? rescuer->averted : NULL;
	if (!pt_rescue_admit(rescue))
		return NOTIFY_DONE;
	if (rescuer)
		rescuer->rescued();
	*freed += helpful ?: 1;
	return NOTIFY_OK;
}

static struct notifier_block oom_notifier = { .notifier_call = before_oom_kill };
static struct pt_periodic_work poller = { .run = poll_zones };

int pt_pressure_init(void)
{
	pt_oom_init();
	states = kvcalloc(pt_zone_slots(), sizeof(*states), GFP_KERNEL);
	return states ? 0 : -ENOMEM;
}

void pt_pressure_exit(void)
{
	kvfree(states);
}

int pt_pressure_start(void)
{
	int err = pt_shrinker_register(shrinker_count, shrinker_scan);

	if (err)
		return err;
	err = pt_load_fault() ?: register_oom_notifier(&oom_notifier);
	if (err) {
		pt_shrinker_unregister();
		return err;
	}
	pt_periodic_work_add(&poller);
	return 0;
}

void pt_pressure_stop(void)
{
	pt_periodic_work_remove(&poller);
	unregister_oom_notifier(&oom_notifier);
	pt_shrinker_unregister();
}
