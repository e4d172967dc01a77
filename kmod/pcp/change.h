/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_PCP_CHANGE_H
#define PT_PCP_CHANGE_H

#include "core/selection.h"
#include "pcp/settings.h"

enum pt_edit_kind {
	PT_EDIT_KEEP,
	PT_EDIT_AUTO,
	PT_EDIT_SET,
};

struct pt_edit {
	enum pt_edit_kind kind;
	u32 value;
};

struct pt_rule {
	struct pt_selector where;
	struct pt_edit batch;
	struct pt_edit high;
};

/**
 * struct pt_change - one request to change overrides and bypass
 * @rules: applied in order
 * @nr_rules: how many
 * @bypass_cpus: the whole bypass set, or NULL
 * @bypass_on: CPUs to add to it, or NULL
 * @bypass_off: CPUs to take out of it, or NULL
 * @replace: start from empty settings
 * @allow_large: the lists may hold over half of a zone
 * @temporary: the change ends with the caller's socket
 * @timed: the rules' values revert after @duration_ms
 * @duration_ms: see @timed
 * @skipped: NULL, or pt_zone_slots() places for why a zone was passed over
 */
struct pt_change {
	const struct pt_rule *rules;
	unsigned int nr_rules;
	const char *bypass_cpus;
	const char *bypass_on;
	const char *bypass_off;
	bool replace;
	bool allow_large;
	bool temporary;
	bool timed;
	u32 duration_ms;
	const char **skipped;
};

/* Returns @base with @change made, or an error pointer. Needs pt_pcp_lock(). */
struct pt_settings *pt_change_stage(struct pt_request *req, const struct pt_settings *base,
				    const struct pt_change *change);

/* Announces a change that took the bypass set from @before to @after. */
void pt_change_emit(struct pt_request *req, const struct pt_change *change,
		    const struct pt_settings *before, const struct pt_settings *after);

#endif
