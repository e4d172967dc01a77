// SPDX-License-Identifier: GPL-2.0-only
#include "compat/batches.h"
#include "compat/counters.h"
#include "core/hotplug.h"
#include "core/zones.h"
#include "isolation/audit.h"

struct pt_feature pt_feature_audit = { .name = "audit" };
static const char *why_no_batches;

const char *pt_why_no_batches(void)
{
	return why_no_batches;
}

/*
 * Any node's fallback zonelist has every zone, by node, and is far cheaper to walk than the nodes.
 * Like the allocator we may miss a zone while it is rebuilt.
 */
static __always_inline bool find_deltas(int cpu, bool fold)
{
	struct zoneref *ref = node_zonelist(numa_node_id(), GFP_KERNEL)->_zonerefs;
	struct pglist_data *node = NULL;
	struct zone *zone;
	bool found = false;

	for (; (zone = READ_ONCE(ref->zone)); ref++) {
		if (!pt_pagesets_stay(zone))
			continue;
		if (pt_zone_has_deltas(zone, cpu)) {
			found = true;
			if (fold)
				pt_fold_zone_deltas(zone);
		}
		if (zone->zone_pgdat == node)
			continue;
		node = zone->zone_pgdat;
		if (pt_node_has_deltas(node, cpu)) {
			found = true;
			if (fold)
				pt_fold_node_deltas(node);
		}
	}
	return found;
}

void pt_fold_counters(void)
{
	find_deltas(smp_processor_id(), true);
}

struct pt_audit pt_audit_cpu(int cpu)
{
	struct pt_audit audit = {
		.batched_folios = pt_batched_folios(cpu),
		.mlock_batch = pt_mlock_batched(cpu),
		.buffer_heads = pt_buffer_heads_cached(cpu),
		.drain_queued = pt_lru_drain_queued(cpu),
	};

	preempt_disable();
	audit.counters = find_deltas(cpu, false);
	preempt_enable();
	return audit;
}

int pt_audit_init(void)
{
	why_no_batches = pt_feature_off(&pt_feature_pagesets) ?: pt_batches_init();
	pt_feature_register(&pt_feature_audit, why_no_batches ?: pt_batches_layout_init());
	return 0;
}
