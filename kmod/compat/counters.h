/* SPDX-License-Identifier: GPL-2.0-only */
/* A CPU's deltas to the vmstat counters, for which vmstat_shepherd() queues work there. */
#ifndef PT_COMPAT_COUNTERS_H
#define PT_COMPAT_COUNTERS_H

#include <linux/mm.h>

#include "compat/pageset.h"

#if PT_PAGESET_HAS_LOCK && defined(CONFIG_SMP)
/* By words, the last of which may overlap: a shielded CPU asks this at each system call. */
static __always_inline bool pt_any_is_set(const s8 *deltas, size_t size)
{
	u64 word, seen = 0;
	size_t at;

	BUILD_BUG_ON(size < sizeof(word));
#pragma GCC unroll 16
	for (at = 0; at < size; at += sizeof(word)) {
		memcpy(&word, deltas + min(at, size - sizeof(word)), sizeof(word));
		seen |= word;
	}
	return seen;
}

/* These two only load, so any CPU may ask about any other. A zone's pagesets must stay. */
static __always_inline bool pt_zone_has_deltas(struct zone *zone, int cpu)
{
	return pt_any_is_set(per_cpu_ptr(zone->per_cpu_zonestats, cpu)->vm_stat_diff,
			     NR_VM_ZONE_STAT_ITEMS);
}

static __always_inline bool pt_node_has_deltas(struct pglist_data *node, int cpu)
{
	return pt_any_is_set(per_cpu_ptr(node->per_cpu_nodestats, cpu)->vm_node_stat_diff,
			     NR_VM_NODE_STAT_ITEMS);
}

/*
 * For this CPU, with interrupts off. refresh_cpu_vm_stats() would exchange every delta of every
 * zone. The exchange is needed all the same: kmalloc_nolock() changes deltas in an NMI.
 */
static inline void pt_fold_zone_deltas(struct zone *zone)
{
	struct per_cpu_zonestat __percpu *stats = zone->per_cpu_zonestats;
	int item;

	for (item = 0; item < NR_VM_ZONE_STAT_ITEMS; item++)
		if (__this_cpu_read(stats->vm_stat_diff[item]))
			zone_page_state_add(this_cpu_xchg(stats->vm_stat_diff[item], 0), zone,
					    item);
}

static inline void pt_fold_node_deltas(struct pglist_data *node)
{
	struct per_cpu_nodestat __percpu *stats = node->per_cpu_nodestats;
	int item;

	for (item = 0; item < NR_VM_NODE_STAT_ITEMS; item++)
		if (__this_cpu_read(stats->vm_node_stat_diff[item]))
			node_page_state_add(this_cpu_xchg(stats->vm_node_stat_diff[item], 0), node,
					    item);
}
#else
static inline bool pt_zone_has_deltas(struct zone *zone, int cpu) { return false; }
static inline bool pt_node_has_deltas(struct pglist_data *node, int cpu) { return false; }
static inline void pt_fold_zone_deltas(struct zone *zone) {}
static inline void pt_fold_node_deltas(struct pglist_data *node) {}
#endif

#endif
