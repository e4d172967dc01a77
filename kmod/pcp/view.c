// SPDX-License-Identifier: GPL-2.0-only
#include <linux/jiffies.h>

#include "pcp/enforce.h"
#include "pcp/pcp.h"
#include "pcp/view.h"

int pt_view_open(struct pt_request *req, struct pt_view *view, const struct pt_change *change)
{
	int err = pt_pcp_lock(req);

	if (err)
		return err;
	view->staged = change ? pt_pcp_stage(req, change) : NULL;
	if (IS_ERR(view->staged)) {
		pt_pcp_unlock();
		return PTR_ERR(view->staged);
	}
	view->settings = view->staged ?: pt_pcp_settings();
	return 0;
}

void pt_view_close(struct pt_view *view)
{
	pt_pcp_unlock();
	pt_settings_free(view->staged);
}

struct pt_zone_view pt_view_zone(const struct pt_view *view, struct zone *zone)
{
	return (struct pt_zone_view){
		.zone = zone,
		.budget = pt_budget_of(view->settings, zone, pt_kernel_limits(zone),
				       pt_enforced_as_pressed(zone)),
		.overwrites = pt_zone_overwrites(zone),
		.preview = view->staged,
	};
}

static void foresee(const struct pt_zone_view *zone, int cpu, struct pt_pageset *values)
{
	struct pt_limits limits;
	bool wanted = pt_wanted_limits(&zone->budget, cpu, &limits);

	if ((!wanted && !pt_pageset_pinned(zone->zone, cpu)) ||
	    pt_limits_equal(limits, values->limits))
		return;
	values->limits = limits;
	values->high = limits.high_min;
	if (PT_PAGESET_HAS_LOCK || !values->high)
		values->count = min(values->count, values->high);
}

static u32 ms_left(u32 timed, u64 expires)
{
	return timed ? jiffies64_to_msecs(max_t(s64, expires - get_jiffies_64(), 1)) : 0;
}

struct pt_pageset_view pt_view_pageset(const struct pt_zone_view *zone, int cpu)
{
	struct pt_pageset_view pageset = {
		.values = pt_pageset_read(zone->zone, cpu),
		.bypass = cpumask_test_cpu(cpu, &zone->budget.settings->bypass),
		.yielding = pt_override_yields(&zone->budget, cpu),
	};

	if (zone->budget.overrides) {
		const struct pt_slot *slot = &zone->budget.overrides->slots[cpu];

		pageset.override = pt_slot_override(slot);
		pageset.lasting = slot->lasting;
		pageset.batch_expires_ms = ms_left(slot->timed.batch, slot->batch_expires);
		pageset.high_expires_ms = ms_left(slot->timed.high, slot->high_expires);
	}
	if (zone->preview)
		foresee(zone, cpu, &pageset.values);
	return pageset;
}
