// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpuhotplug.h>
#include <linux/memory.h>
#include <linux/mm.h>
#include <linux/module.h>

#include "compat/locks.h"
#include "core/fault.h"
#include "core/hotplug.h"
#include "core/worker.h"

static atomic_t generation;
static int cpu_state;
static struct zone *offlining_zone;
struct zone *pt_vanishing_zone;
static atomic_t unloading_waits;
/* mem_hotplug_lock serializes the notifier, and so covers this. */
static bool module_held;

struct zone *pt_offlining_zone(void)
{
	return READ_ONCE(offlining_zone);
}

void pt_unloading_may_wait(bool may)
{
	/* Fully ordered: either this caller sees an offlining, or that sees the count. */
	atomic_add_return(may ? 1 : -1, &unloading_waits);
}

unsigned int pt_generation(void)
{
	return atomic_read(&generation) | BIT(31);
}

void pt_generation_bump(void)
{
	atomic_inc(&generation);
}

/* Both callbacks run under locks that we take elsewhere: they take none. */
static int cpu_changed(unsigned int cpu)
{
	pt_generation_bump();
	pt_worker_wake();
	return 0;
}

/*
 * A module's exit can neither fail nor be killed. So if it could wait for this offlining, rmmod
 * is refused until that ends; if rmmod has begun, the offlining is.
 */
static int hold_module(bool offlining)
{
	if (offlining && (atomic_read(&unloading_waits) || !pt_zones_lock_can_be_tried())) {
		module_held = try_module_get(THIS_MODULE);
		return module_held ? 0 : -EBUSY;
	}
	if (module_held)
		module_put(THIS_MODULE);
	module_held = false;
	return 0;
}

static int memory_changed(struct notifier_block *block, unsigned long action, void *data)
{
	const struct memory_notify *range = data;
	bool offlining = action == MEM_GOING_OFFLINE;
	struct zone *zone = offlining ? page_zone(pfn_to_page(range->start_pfn)) : NULL;
	/* Only a zone that loses all its memory loses its pagesets. */
	bool vanishing = zone && range->nr_pages >= zone->present_pages;

	pt_zones_note_writer(offlining);
	/* Before MEM_OFFLINE, zone_pcp_reset() has pointed an emptied zone at boot_pageset. */
	smp_store_release(&pt_vanishing_zone, vanishing ? zone : NULL);
	/* Pairs with pt_unloading_may_wait(). */
	smp_store_mb(offlining_zone, zone);
	if (vanishing || !module_is_live(THIS_MODULE))
		synchronize_rcu();
	pt_generation_bump();
	pt_worker_wake();
	return notifier_from_errno(hold_module(offlining));
}

static struct notifier_block memory_notifier = {
	.notifier_call = memory_changed,
};

int pt_hotplug_init(void)
{
	int err;

	cpu_state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "mm/pagetune:online",
					      cpu_changed, cpu_changed);
	if (cpu_state < 0)
		return cpu_state;
	err = pt_load_fault() ?: register_memory_notifier(&memory_notifier);
	if (err)
		cpuhp_remove_state_nocalls(cpu_state);
	return err;
}

void pt_hotplug_exit(void)
{
	unregister_memory_notifier(&memory_notifier);
	cpuhp_remove_state_nocalls(cpu_state);
}
