// SPDX-License-Identifier: GPL-2.0-only
/*
 * pcp_batch_high_lock. Without CONFIG_KALLSYMS_ALL its address is unknown, but the kernel
 * holds it for us from zone_pcp_disable() to zone_pcp_enable(). Those get a zone of our
 * own, which has empty pagesets and nothing else. They wait for the lock. The zones lock
 * keeps out offlining, but memory_failure() can hold it behind a real-time task.
 */
#include <linux/mutex.h>
#include <linux/percpu.h>

#include "compat/locks.h"
#include "compat/pageset.h"
#include "compat/symbols.h"

typedef void zone_fn(struct zone *zone);

DEFINE_STATIC_CALL_NULL(pt_zone_pcp_disable, zone_fn);
DEFINE_STATIC_CALL_NULL(pt_zone_pcp_enable, zone_fn);

static struct mutex *limits_lock;
static struct zone empty_zone;

#if PT_PAGESET_HAS_LOCK
static const char *prepare_empty_zone(void)
{
	int cpu, list;

	if (!pt_bind(pt_zone_pcp_disable, "zone_pcp_disable") ||
	    !pt_bind(pt_zone_pcp_enable, "zone_pcp_enable"))
		return pt_why_no_symbol("pcp_batch_high_lock and zone_pcp_disable are missing");
	empty_zone.per_cpu_pageset = alloc_percpu(struct per_cpu_pages);
	if (!empty_zone.per_cpu_pageset)
		return "there was no memory while loading";
	empty_zone.pageset_batch = 1;
	for_each_possible_cpu(cpu) {
		struct per_cpu_pages *pcp = per_cpu_ptr(empty_zone.per_cpu_pageset, cpu);

		spin_lock_init(&pcp->lock);
		for (list = 0; list < ARRAY_SIZE(pcp->lists); list++)
			INIT_LIST_HEAD(&pcp->lists[list]);
	}
	return NULL;
}

void pt_limits_lock_exit(void)
{
	free_percpu(empty_zone.per_cpu_pageset);
}
#else
/* Without a pageset lock, zone_pcp_disable() would queue work on every CPU. */
static const char *prepare_empty_zone(void)
{
	return pt_why_no_symbol("pcp_batch_high_lock was not found (CONFIG_KALLSYMS_ALL)");
}

void pt_limits_lock_exit(void)
{
}
#endif

const char *pt_limits_lock_init(void)
{
	limits_lock = pt_variable("pcp_batch_high_lock");
	return limits_lock ? NULL : prepare_empty_zone();
}

bool pt_limits_trylock(void)
{
	if (limits_lock)
		return mutex_trylock(limits_lock);
	static_call(pt_zone_pcp_disable)(&empty_zone);
	return true;
}

void pt_limits_unlock(void)
{
	if (limits_lock)
		mutex_unlock(limits_lock);
	else
		static_call(pt_zone_pcp_enable)(&empty_zone);
}
