/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_CORE_FEATURE_H
#define PT_CORE_FEATURE_H

#include "core/request.h"

enum pt_feature {
	PT_FEATURE_PAGESETS,
	PT_FEATURE_RECALC,
	PT_FEATURE_OVERRIDE,
	PT_FEATURE_DRAIN,
	PT_FEATURE_REMOTE_DRAIN,
	PT_FEATURE_BYPASS,
	PT_FEATURE_NUMA_STAT,
	PT_FEATURE_LOCK_STAT,
	PT_FEATURE_COMPACT_STAT,
	PT_FEATURE_HUGECLEAR,
	PT_FEATURE_BLOCK_MAP,
	PT_FEATURE_COMPACT,
	PT_NR_FEATURES
};

/* A NULL @reason means available. Only hugeclear is decided again after loading. */
void pt_feature_decide(enum pt_feature feature, const char *reason);

const char *pt_feature_name(enum pt_feature feature);

/* Why the feature is off, or NULL. */
const char *pt_feature_off(enum pt_feature feature);

int pt_require(struct pt_request *req, enum pt_feature feature);

#endif
