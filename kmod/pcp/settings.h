/* SPDX-License-Identifier: GPL-2.0-only */
/* What the administrator asked for. Plain data: nothing here touches a pageset. */
#ifndef PT_PCP_SETTINGS_H
#define PT_PCP_SETTINGS_H

#include <linux/cpumask.h>

#include "compat/pageset.h"
#include "pcp/rules.h"

/* Each field of @timed hides that of @lasting until its deadline, in jiffies. */
struct pt_slot {
	struct pt_override lasting;
	struct pt_override timed;
	u64 batch_expires;
	u64 high_expires;
};

struct pt_zone_settings {
	bool allow_large;
	struct pt_slot slots[];
};

/* @zones is by pt_zone_index(), and NULL for a zone with no override. */
struct pt_settings {
	struct cpumask bypass;
	struct pt_zone_settings *zones[];
};

/* What pt_wanted_limits() needs to know about a zone, worked out once. */
struct pt_budget {
	const struct pt_settings *settings;
	const struct pt_zone_settings *overrides;
	struct pt_limits kernel;
	unsigned long managed;
	u64 demand;
	bool pressed;
};

/* A copy of @original, or empty settings if that is NULL. */
struct pt_settings *pt_settings_clone(const struct pt_settings *original);
void pt_settings_free(struct pt_settings *settings);
void pt_settings_clear(struct pt_settings *settings);
bool pt_settings_empty(const struct pt_settings *settings);

/* Returns the zone's row, made if need be, or NULL without memory. */
struct pt_zone_settings *pt_settings_row(struct pt_settings *settings, int index);

/* Frees the rows that override nothing. */
void pt_settings_prune(struct pt_settings *settings);

/* Drops timed overrides whose time is up, and says whether there were any. */
bool pt_settings_expire(struct pt_settings *settings);

struct pt_override pt_slot_override(const struct pt_slot *slot);

/* The pages that the online CPUs may hold together, now or after an expiry. */
u64 pt_zone_demand(const struct pt_zone_settings *overrides, unsigned long managed);

struct pt_budget pt_budget_of(const struct pt_settings *settings, struct zone *zone,
			      struct pt_limits kernel, bool pressed);

/* Returns false, and the kernel's limits, for a CPU that follows the kernel. */
bool pt_wanted_limits(const struct pt_budget *budget, int cpu, struct pt_limits *limits);

/* Whether those limits are below the override, because the zone is pressed for memory. */
bool pt_override_yields(const struct pt_budget *budget, int cpu);

#endif
