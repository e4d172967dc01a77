// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpuhotplug.h>
#include <linux/memory.h>
#include <linux/mm.h>

#include "compat/locks.h"
#include "core/fault.h"
#include "core/hotplug.h"
#include "core/worker.h"

static atomic_t generation;
static int cpu_state;
static struct zone *vanishing_zone;

bool pt_pagesets_stay(struct zone *zone)
{
	/* Pairs with the release in memory_changed(). */
	if (smp_load_acquire(&vanishing_zone) == zone || !populated_zone(zone))
		return false;
	/* Onlining sets up the pagesets before it populates the zone. */
	smp_rmb();
	return true;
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

static int memory_changed(struct notifier_block *block, unsigned long action, void *data)
{
	const struct memory_notify *range = data;
	struct zone *zone = NULL;

	pt_zones_note_writer(action == MEM_GOING_OFFLINE);
	if (action == MEM_GOING_OFFLINE)
		zone = page_zone(pfn_to_page(range->start_pfn));
	/* Only a zone that loses all its memory loses its pagesets. */
	if (zone && range->nr_pages < zone->present_pages)
		zone = NULL;
	/* By the last notification an emptied zone points at the kernel's spare pagesets. */
	smp_store_release(&vanishing_zone, zone);
	if (zone)
		synchronize_rcu();
	pt_generation_bump();
	pt_worker_wake();
	return NOTIFY_OK;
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
