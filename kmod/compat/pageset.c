// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/smp.h>

#include "compat/pageset.h"
#include "compat/symbols.h"

typedef void drain_batch_fn(struct zone *zone, struct per_cpu_pages *pcp);
typedef void drain_cpu_fn(unsigned int cpu, struct zone *zone);
typedef void zone_fn(struct zone *zone);
typedef void all_zones_fn(void);

DEFINE_STATIC_CALL_NULL(pt_drain_zone_pages, drain_batch_fn);
DEFINE_STATIC_CALL_NULL(pt_drain_pages_zone, drain_cpu_fn);
DEFINE_STATIC_CALL_NULL(pt_drain_local_pages, zone_fn);
DEFINE_STATIC_CALL_NULL(pt_zone_pcp_update, zone_fn);
DEFINE_STATIC_CALL_NULL(pt_setup_wmarks, all_zones_fn);

static struct per_cpu_pages *pcp_of(struct zone *zone, int cpu)
{
#if PT_LIMITS_FOLLOW_WATERMARKS
	return per_cpu_ptr(zone->per_cpu_pageset, cpu);
#elif PT_SHAPE_KNOWN
	return &per_cpu_ptr(zone->pageset, cpu)->pcp;
#else
	static struct per_cpu_pages none;

	return &none;
#endif
}

const char *pt_pageset_init(void)
{
	return PT_SHAPE_KNOWN ? NULL : "this kernel's pagesets are of no shape that we know";
}

struct pt_pageset pt_pageset_read(struct zone *zone, int cpu)
{
	struct per_cpu_pages *pcp = pcp_of(zone, cpu);
	struct pt_pageset now = {
		.limits.batch = READ_ONCE(pcp->batch),
		.high = READ_ONCE(pcp->high),
		.count = READ_ONCE(pcp->count),
	};

#if PT_HIGH_TUNES_ITSELF
	now.limits.high_min = READ_ONCE(pcp->high_min);
	now.limits.high_max = READ_ONCE(pcp->high_max);
#else
	now.limits.high_min = now.high;
	now.limits.high_max = now.high;
#endif
	return now;
}

#if PT_PAGESET_HAS_LOCK
static bool held_here(spinlock_t *lock)
{
#ifdef CONFIG_PREEMPT_RT
	/* A holder can sleep while another task has its CPU. Bit 0 says that there are waiters. */
	return ((unsigned long)READ_ONCE(lock->lock.owner) & ~1UL) == (unsigned long)current;
#else
	return spin_is_locked(lock);
#endif
}
#endif

bool pt_own_pageset_locked(struct zone *zone)
{
#if PT_PAGESET_HAS_LOCK
	return held_here(&pcp_of(zone, smp_processor_id())->lock);
#else
	return false;
#endif
}

void pt_pageset_write(struct zone *zone, int cpu, struct pt_limits limits)
{
	struct per_cpu_pages *pcp = pcp_of(zone, cpu);
#if PT_PAGESET_HAS_LOCK
	unsigned long flags;

	/* Under the lock no allocation or free sees half of the change. */
	spin_lock_irqsave(&pcp->lock, flags);
	WRITE_ONCE(pcp->batch, limits.batch);
#if PT_HIGH_TUNES_ITSELF
	WRITE_ONCE(pcp->high_max, limits.high_max);
	WRITE_ONCE(pcp->high_min, limits.high_min);
#endif
	WRITE_ONCE(pcp->high, limits.high_min);
	spin_unlock_irqrestore(&pcp->lock, flags);
#else
	WRITE_ONCE(pcp->batch, 1);
	smp_wmb(); /* the owner must not see the old batch with the new high */
	WRITE_ONCE(pcp->high, limits.high_min);
	smp_wmb(); /* nor the new batch with the old high */
	WRITE_ONCE(pcp->batch, limits.batch);
#endif
}

struct pt_limits pt_zone_limits(struct zone *zone)
{
	struct pt_limits limits = {};

#if PT_HIGH_TUNES_ITSELF
	limits.batch = READ_ONCE(zone->pageset_batch);
	limits.high_min = READ_ONCE(zone->pageset_high_min);
	limits.high_max = READ_ONCE(zone->pageset_high_max);
#elif PT_ZONE_KEEPS_LIMITS
	limits.batch = READ_ONCE(zone->pageset_batch);
	limits.high_min = READ_ONCE(zone->pageset_high);
	limits.high_max = limits.high_min;
#endif
	return limits;
}

/* Kernels without NUMA lack that function, and can only empty a whole list. */
static bool drains_by_batch;

const char *pt_pageset_drain_init(void)
{
	if (!PT_PAGESET_HAS_LOCK && IS_ENABLED(CONFIG_PREEMPT_RT))
		return "only a CPU's own tasks may reach its lists on this real-time kernel";

	drains_by_batch = pt_bind(pt_drain_zone_pages, "drain_zone_pages");
	if (drains_by_batch)
		return NULL;
	if (IS_ENABLED(CONFIG_NUMA))
		return pt_why_no_symbol("drain_zone_pages was not found");
	if (PT_PAGESET_HAS_LOCK) {
		if (!pt_bind(pt_drain_pages_zone, "drain_pages_zone"))
			return pt_why_no_symbol("drain_pages_zone was not found");
	} else if (!pt_bind(pt_drain_local_pages, "drain_local_pages")) {
		return pt_why_no_symbol("drain_local_pages was not found");
	}
	return NULL;
}

/* Without a pageset lock, only the owner with interrupts off may do this. */
static void drain_own_list(void *zone)
{
	struct per_cpu_pages *pcp = pcp_of(zone, smp_processor_id());
	int pages;

	if (!drains_by_batch) {
		static_call(pt_drain_local_pages)(zone);
		return;
	}
	/* A long list must not mean an interrupt for every batch. */
	for (pages = 0; pages < 256 && pcp->count; pages += max(READ_ONCE(pcp->batch), 1))
		static_call(pt_drain_zone_pages)(zone, pcp);
}

int pt_pageset_drain_step(struct zone *zone, int cpu)
{
	/* An interrupt, unlike a work item, gets past a real-time task. */
	if (!PT_PAGESET_HAS_LOCK)
		return smp_call_function_single(cpu, drain_own_list, zone, true);

	if (drains_by_batch)
		static_call(pt_drain_zone_pages)(zone, pcp_of(zone, cpu));
	else
		static_call(pt_drain_pages_zone)(cpu, zone);
	return 0;
}

const char *pt_pageset_recalc_init(void)
{
	if (PT_LIMITS_FOLLOW_WATERMARKS)
		return pt_bind(pt_setup_wmarks, "setup_per_zone_wmarks") ? NULL :
		       pt_why_no_symbol("setup_per_zone_wmarks was not found");
	/* Without hotplug the function is freed after boot. */
	if (!IS_ENABLED(CONFIG_MEMORY_HOTPLUG) ||
	    !pt_bind(pt_zone_pcp_update, "zone_pcp_update"))
		return pt_why_no_symbol("zone_pcp_update was not found");
	return NULL;
}

void pt_all_zones_recalc(void)
{
	static_call(pt_setup_wmarks)();
}

void pt_zone_recalc(struct zone *zone)
{
	static_call(pt_zone_pcp_update)(zone);
}
