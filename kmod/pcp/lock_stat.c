// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/ktime.h>

#include "compat/pageset.h"
#include "compat/tracing.h"
#include "core/feature.h"
#include "core/hotplug.h"
#include "core/task_table.h"
#include "core/zones.h"
#include "pcp/lock_stat.h"

/* Waits are kept by task, because on a real-time kernel they sleep and change CPU. */
static struct lock_tables {
	struct pt_task_keys waiters;
	u64 since[PT_TASK_SLOTS];
	/* The next contention_end is that of an inner spin, and the wait goes on. */
	bool in_inner_spin[PT_TASK_SLOTS];
	/* Each is written under its zone's lock. */
	struct pt_lock_stat zones[];
} *tables;

static DEFINE_PER_CPU(struct pt_waits, waits_ever);

/* Runs for every contended lock on the machine, so it only compares addresses. */
static struct zone *zone_with_lock(void *lock)
{
	unsigned long address = (unsigned long)lock - offsetof(struct zone, lock);
	int nid;

	for_each_online_node(nid) {
		unsigned long offset = address - (unsigned long)NODE_DATA(nid)->node_zones;

		if (offset < MAX_NR_ZONES * sizeof(struct zone) && !(offset % sizeof(struct zone)))
			return (struct zone *)address;
	}
	return NULL;
}

static void start_wait(void)
{
	int slot = pt_task_claim(&tables->waiters, (unsigned long)current);

	if (slot >= 0)
		tables->since[slot] = ktime_get_mono_fast_ns();
}

/* Outside a wait, as in an unlock, the task has no slot, and so the spin's end is ignored too. */
static void start_inner_spin(void)
{
	int slot = pt_task_find(&tables->waiters, (unsigned long)current);

	if (slot >= 0)
		tables->in_inner_spin[slot] = true;
}

static void wait_begins(void *unused, void *lock, unsigned int flags)
{
	if (!zone_with_lock(lock))
		return;
	if (pt_is_inner_spin(flags))
		start_inner_spin();
	else
		start_wait();
}

static void count_wait(struct zone *zone, u64 waited)
{
	struct pt_lock_stat *stat = &tables->zones[pt_zone_index(zone)];
	/* Refills and flushes hold this CPU's pageset lock; nothing else that gets here does. */
	struct pt_waits *waits = pt_pagesets_stay(zone) && pt_own_pageset_locked(zone) ?
				 &stat->lists : &stat->direct;

	waits->count++;
	waits->nanoseconds += waited;
	stat->histogram[pt_bucket(waited)]++;
}

static void wait_ends(void *unused, void *lock)
{
	struct zone *zone = zone_with_lock(lock);
	int slot = zone ? pt_task_find(&tables->waiters, (unsigned long)current) : -1;
	u64 waited;

	if (slot < 0)
		return;
	if (tables->in_inner_spin[slot]) {
		tables->in_inner_spin[slot] = false;
		return;
	}
	waited = max_t(s64, ktime_get_mono_fast_ns() - tables->since[slot], 0);
	pt_task_release(&tables->waiters, slot);
	this_cpu_inc(waits_ever.count);
	this_cpu_add(waits_ever.nanoseconds, waited);
	if (pt_stat_enter())
		count_wait(zone, waited);
	pt_stat_leave();
}

static int create(struct pt_request *req)
{
	/* pt_pagesets_stay() knows nothing of offlining that began before we were loaded. */
	int err = pt_zones_lock(req);

	if (err)
		return err;
	pt_zones_unlock();
	tables = kvzalloc(struct_size(tables, zones, pt_zone_slots()), GFP_KERNEL);
	return tables ? 0 : -ENOMEM;
}

static void destroy(void)
{
	kvfree(tables);
	tables = NULL;
}

static void clear(void)
{
	memset(tables->zones, 0, array_size(pt_zone_slots(), sizeof(*tables->zones)));
}

/* The end is attached first, so that no slot stays taken. */
static struct pt_probe probes[] = {
	{ "contention_end", wait_ends },
	{ "contention_begin", wait_begins },
	{}
};

struct pt_feature pt_feature_lock_stat = { .name = "lock-stat" };

static struct pt_observer observer = {
	.feature = &pt_feature_lock_stat,
	.probes = probes,
	.create = create,
	.destroy = destroy,
	.clear = clear,
};

int pt_lock_stat_init(void)
{
	pt_observer_register(&observer, pt_feature_off(&pt_feature_pagesets) ?:
					pt_contention_probes_init(probes));
	return 0;
}

const struct pt_lock_stat *pt_lock_stat_of(int index)
{
	return &tables->zones[index];
}

struct pt_waits pt_lock_waits_ever(void)
{
	struct pt_waits sum = {};
	int cpu;

	for_each_possible_cpu(cpu) {
		sum.count += READ_ONCE(per_cpu(waits_ever, cpu).count);
		sum.nanoseconds += READ_ONCE(per_cpu(waits_ever, cpu).nanoseconds);
	}
	return sum;
}
