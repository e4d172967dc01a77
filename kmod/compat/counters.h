/* SPDX-License-Identifier: GPL-2.0-only */
/* A CPU's deltas to the vmstat counters, for which vmstat_shepherd() queues work there. */
#ifndef PT_COMPAT_COUNTERS_H
#define PT_COMPAT_COUNTERS_H

#include <linux/vmstat.h>

#include "compat/pageset.h"

#if PT_PAGESET_HAS_LOCK && defined(CONFIG_SMP)
/* By words, the last of which may overlap: a shielded CPU asks this at each system call. */
static __always_inline bool pt_any_is_set(const s8 *deltas, size_t size)
{
	u64 word, seen = 0;
	size_t at;

	BUILD_BUG_ON(size < sizeof(word));
	_Pragma("GCC unroll 16")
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

/* For this CPU, with interrupts off. refresh_cpu_vm_stats() would exchange every delta of all. */
static inline void pt_fold_zone_deltas(struct zone *zone)
{
	s8 *deltas = this_cpu_ptr(zone->per_cpu_zonestats)->vm_stat_diff;
	int item;

	for (item = 0; item < NR_VM_ZONE_STAT_ITEMS; item++) {
		if (!deltas[item])
			continue;
		zone_page_state_add(deltas[item], zone, item);
		deltas[item] = 0;
	}
}

static inline void pt_fold_node_deltas(struct pglist_data *node)
{
	s8 *deltas = this_cpu_ptr(node->per_cpu_nodestats)->vm_node_stat_diff;
	int item;

	for (item = 0; item < NR_VM_NODE_STAT_ITEMS; item++) {
		if (!deltas[item])
			continue;
		node_page_state_add(deltas[item], node, item);
		deltas[item] = 0;
	}
}
#else
static inline bool pt_zone_has_deltas(struct zone *zone, int cpu) { return false; }
static inline bool pt_node_has_deltas(struct pglist_data *node, int cpu) { return false; }
static inline void pt_fold_zone_deltas(struct zone *zone) {}
static inline void pt_fold_node_deltas(struct pglist_data *node) {}
#endif

#endif
