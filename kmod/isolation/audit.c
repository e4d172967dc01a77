// SPDX-License-Identifier: GPL-2.0-only
#include "compat/batches.h"
#include "core/hotplug.h"
#include "core/zones.h"
#include "isolation/audit.h"

struct pt_feature pt_feature_audit = { .name = "audit" };
static const char *why_no_batches;

const char *pt_why_no_batches(void)
{
	return why_no_batches;
}

/* A shielded CPU pays for this on each return to user space, so it walks the nodes itself. */
bool pt_has_counters_to_fold(int cpu)
{
	bool unfolded = false;
	int node;

	for_each_online_node(node) {
		struct zone *first = NODE_DATA(node)->node_zones, *zone;

		for (zone = first; zone < first + MAX_NR_ZONES; zone++) {
			if (!populated_zone(zone))
				continue;
			if (!pt_pagesets_stay(zone))
				return false;
			unfolded = unfolded || pt_counters_unfolded(zone, cpu);
		}
	}
	return unfolded;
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
	audit.counters = pt_has_counters_to_fold(cpu);
	preempt_enable();
	return audit;
}

int pt_audit_init(void)
{
	why_no_batches = pt_feature_off(&pt_feature_pagesets) ?: pt_batches_init();
	pt_feature_register(&pt_feature_audit, why_no_batches ?: pt_batches_layout_init());
	return 0;
}
