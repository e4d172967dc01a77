/* SPDX-License-Identifier: GPL-2.0-only */
/* Noticing that CPUs and memory come and go. */
#ifndef PT_CORE_HOTPLUG_H
#define PT_CORE_HOTPLUG_H

#include <linux/mmzone.h>

int pt_hotplug_init(void);
void pt_hotplug_exit(void);

/* The zone that is losing all its memory. Only for the next function. */
extern struct zone *pt_vanishing_zone;

/*
 * For those who can take no lock: if true, @zone has pagesets, and keeps them until
 * rcu_read_unlock() or until preemption is enabled again. It knows nothing of offlining
 * that began before we were loaded, so the zones lock must have been had once.
 */
static inline bool pt_pagesets_stay(struct zone *zone)
{
	/* Pairs with the release in memory_changed(). */
	if (smp_load_acquire(&pt_vanishing_zone) == zone || !populated_zone(zone))
		return false;
	/* Onlining sets up the pagesets before it populates the zone. */
	smp_rmb();
	return true;
}

/*
 * The zone whose pages offline_pages() is moving, which can go on for ever; or NULL. While the
 * module is unloading, that offlining cannot end before rcu_read_unlock().
 */
struct zone *pt_offlining_zone(void);

/*
 * Counts the parts whose exit waits for RCU Tasks, as ftrace does. offline_pages() retries
 * without ever sleeping, and so holds up such a grace period for as long as it is stuck.
 */
void pt_unloading_may_wait(bool may);

/* Changes whenever a dump in progress would be out of date. Never 0. */
unsigned int pt_generation(void);
void pt_generation_bump(void);

#endif
