// SPDX-License-Identifier: GPL-2.0-only
/* Returns pages from per-CPU lists to the buddy allocator. */
#include <linux/sched.h>
#include <linux/slab.h>

#include "compat/pageset.h"
#include "core/event.h"
#include "core/hotplug.h"
#include "core/isolation.h"
#include "core/zones.h"
#include "pcp/drain.h"
#include "pcp/features.h"

u32 pt_list_length(struct zone *zone, int cpu)
{
	u32 count;

	rcu_read_lock();
	count = pt_pagesets_stay(zone) ? pt_pageset_read(zone, cpu).count : 0;
	rcu_read_unlock();
	return count;
}

/* Returns the pages freed. A CPU or zone that is going offline is drained by the kernel. */
static u32 drain_step(struct zone *zone, int cpu, u32 keep)
{
	struct pt_pageset before = {};
	u32 freed = 0;

	rcu_read_lock();
	if (pt_pagesets_stay(zone))
		before = pt_pageset_read(zone, cpu);
	/* The kernel frees at least a batch, whatever the owner adds meanwhile. */
	if (before.count > keep && !pt_pageset_drain_step(zone, cpu))
		freed = max_t(s64, clamp(before.limits.batch, 1U, before.count),
			      (s64)before.count - pt_pageset_read(zone, cpu).count);
	rcu_read_unlock();
	return freed;
}

int pt_drain_pageset(struct pt_request *req, struct zone *zone, int cpu, u32 keep, u64 *freed)
{
	/* Counting down from the start ends the loop even if the owner keeps freeing. */
	s64 budget = (s64)pt_list_length(zone, cpu) - keep;
	u32 step = 1;

	for (; budget > 0 && step; budget -= step) {
		int err = req ? pt_checkpoint(req) : 0;

		if (err)
			return err;
		step = drain_step(zone, cpu, keep);
		*freed += step;
		if (!req)
			cond_resched();
	}
	return 0;
}

static int check_target(struct pt_request *req, const struct pt_selection *selection)
{
	bool matched = false;
	struct zone *zone;
	int cpu, err;

	pt_for_each_zone(zone) {
		for_each_possible_cpu(cpu) {
			if (!pt_selects_pageset(selection, pt_zone_index(zone), cpu))
				continue;
			matched = true;
			err = PT_PAGESET_HAS_LOCK ? 0 : pt_allow_noise(req, cpumask_of(cpu));
			if (err)
				return err;
		}
	}
	return matched ? 0 : pt_refuse_empty_selection(req);
}

static int drain_selection(struct pt_request *req, const struct pt_selection *selection, u64 *freed)
{
	struct zone *zone;
	int cpu, err = 0;

	pt_for_each_zone(zone) {
		for_each_possible_cpu(cpu) {
			if (!pt_selects_pageset(selection, pt_zone_index(zone), cpu))
				continue;
			if (req->dry_run)
				*freed += pt_pageset_read(zone, cpu).count;
			else
				err = pt_drain_pageset(req, zone, cpu, 0, freed);
			if (err)
				return err;
		}
	}
	return 0;
}

int pt_drain(struct pt_request *req, const struct pt_selector *target, u64 *freed)
{
	struct pt_event event = {
		.type = PAGETUNE_EVENT_TYPE_DRAIN,
		.source = req->source,
		.where = *target,
		.value = freed,
	};
	struct pt_selection *selection = pt_select(req, target);
	int err;

	*freed = 0;
	if (IS_ERR(selection))
		return PTR_ERR(selection);
	err = pt_require(req, &pt_feature_drain) ?: pt_zones_lock(req);
	if (err)
		goto out_free;

	err = check_target(req, selection) ?: drain_selection(req, selection, freed);
	pt_zones_unlock();
	if (!req->dry_run && (!err || *freed))
		pt_emit(&event);
out_free:
	kfree(selection);
	return err;
}
