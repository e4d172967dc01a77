/* SPDX-License-Identifier: GPL-2.0-only */
/* A look at the pagesets, as they are or as a change would leave them. */
#ifndef PT_PCP_VIEW_H
#define PT_PCP_VIEW_H

#include "pcp/change.h"

struct pt_view {
	const struct pt_settings *settings;
	struct pt_settings *staged;
};

struct pt_zone_view {
	struct zone *zone;
	struct pt_budget budget;
	u64 overwrites;
	bool preview;
};

struct pt_pageset_view {
	struct pt_pageset values;
	struct pt_override override;
	struct pt_override lasting;
	u32 batch_expires_ms;
	u32 high_expires_ms;
	bool bypass;
	bool yielding;
};

/*
 * Holds settings_lock until closed. Only with a @change does it hold the zones lock too, so that
 * looking works while offlining is stuck. It never takes zone->lock.
 */
int pt_view_open(struct pt_request *req, struct pt_view *view, const struct pt_change *change);
void pt_view_close(struct pt_view *view);

struct pt_zone_view pt_view_zone(const struct pt_view *view, struct zone *zone);
struct pt_pageset_view pt_view_pageset(const struct pt_zone_view *zone, int cpu);

#endif
