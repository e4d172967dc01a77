// SPDX-License-Identifier: GPL-2.0-only
/* None of this takes compact_lock, under which the owner allocates. */
#include "compact/give_back.h"
#include "compact/held_blocks.h"
#include "core/event.h"
#include "core/pressure.h"
#include "core/worker.h"
#include "core/zones.h"

#define STALL_TIME	(10 * HZ)

static bool holding;
static unsigned long last_progress;
static atomic_t happened;
static atomic_long_t unannounced;

void pt_give_back_note_progress(void)
{
	WRITE_ONCE(last_progress, jiffies);
	if (!READ_ONCE(holding)) {
		atomic_set(&happened, 0);
		/* Pairs with the acquire in is_holding(). */
		smp_store_release(&holding, true);
		pt_worker_wake();
	}
}

void pt_give_back_stop(void)
{
	WRITE_ONCE(holding, false);
}

bool pt_gave_back(void)
{
	return atomic_xchg(&happened, 0);
}

static bool is_holding(void)
{
	/* Pairs with the release of @holding, so that @happened has been reset. */
	return smp_load_acquire(&holding);
}

/* Not at the high watermark, which a compaction may come near by itself. */
static unsigned long count(struct zone *zone)
{
	return pt_zone_usable(zone) < (long)low_wmark_pages(zone) ? pt_held_pages(zone) : 0;
}

static unsigned long release(struct zone *zone, enum pt_urgency urgency)
{
	unsigned long freed = pt_held_pages(zone) ? pt_held_blocks_yield(zone) : 0;

	if (freed) {
		atomic_set(&happened, 1);
		atomic_long_add(freed, &unannounced);
		pt_worker_wake();
	}
	return freed;
}

static struct pt_reclaimer reclaimer = {
	.active = is_holding,
	.count = count,
	.release = release,
	.earns = PT_RETRY_OWED,
};

static bool watch_owner(void)
{
	u64 pages;
	struct pt_event event = {
		.type = PAGETUNE_EVENT_TYPE_YIELDED,
		.source = PAGETUNE_SOURCE_MODULE,
		.name = "compact",
		.value = &pages,
	};
	struct zone *zone;

	if (is_holding() && time_after(jiffies, READ_ONCE(last_progress) + STALL_TIME))
		pt_for_each_zone(zone)
			release(zone, PT_ZONE_SHORT);
	pages = atomic_long_xchg(&unannounced, 0);
	if (pages)
		pt_emit(&event);
	return is_holding();
}

static struct pt_periodic_work watcher = { .run = watch_owner };

int pt_give_back_init(void)
{
	pt_reclaimer_register(&reclaimer);
	pt_periodic_work_add(&watcher);
	return 0;
}

void pt_give_back_exit(void)
{
	pt_periodic_work_remove(&watcher);
}
