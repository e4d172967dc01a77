// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpuhotplug.h>
#include <linux/memory.h>
#include <linux/mm.h>

#include "core/feature.h"
#include "core/hotplug.h"
#include "core/worker.h"

static atomic_t generation;
static int cpu_state;
static bool offlining;

bool pt_pagesets_stay(void)
{
	/* Pairs with the release in memory_changed(). */
	return !smp_load_acquire(&offlining);
}

unsigned int pt_generation(void)
{
	return atomic_read(&generation) | BIT(31);
}

void pt_generation_bump(void)
{
	atomic_inc(&generation);
}

int pt_zones_lock(struct pt_request *req)
{
	return pt_require(req, PT_FEATURE_PAGESETS) ?:
	       pt_wait_for(req, pt_zones_trylock, "memory is going online or offline");
}

struct zone *pt_zone_at(int index)
{
	int nid = index / MAX_NR_ZONES;
	struct zone *zone;

	if (!node_online(nid))
		return NULL;
	zone = &NODE_DATA(nid)->node_zones[index % MAX_NR_ZONES];
	return populated_zone(zone) ? zone : NULL;
}

struct zone *pt_zone_from(int index)
{
	struct zone *zone = NULL;

	while (!zone && index < pt_zone_slots())
		zone = pt_zone_at(index++);
	return zone;
}

int pt_check_spare(struct pt_request *req, u64 pages)
{
	int err = pt_zones_lock(req);
	struct zone *zone;
	s64 spare = 0;

	if (err)
		return err;
	pt_for_each_zone(zone)
		if (zone_idx(zone) <= ZONE_NORMAL)
			spare += (s64)zone_page_state(zone, NR_FREE_PAGES) -
				 zone_page_state(zone, NR_FREE_CMA_PAGES) - high_wmark_pages(zone);
	pt_zones_unlock();
	if ((s64)pages > spare / 2)
		return pt_refuse(req, -ERANGE, "this would take over half of free memory");
	return 0;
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
	/* By the last notification an emptied zone points at the kernel's spare pagesets. */
	smp_store_release(&offlining, action == MEM_GOING_OFFLINE);
	if (action == MEM_GOING_OFFLINE)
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

	pt_feature_decide(PT_FEATURE_PAGESETS, pt_zones_lock_init());

	cpu_state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "mm/pagetune:online",
					      cpu_changed, cpu_changed);
	if (cpu_state < 0)
		return cpu_state;
	err = register_memory_notifier(&memory_notifier);
	if (err)
		cpuhp_remove_state_nocalls(cpu_state);
	return err;
}

void pt_hotplug_exit(void)
{
	unregister_memory_notifier(&memory_notifier);
	cpuhp_remove_state_nocalls(cpu_state);
}
