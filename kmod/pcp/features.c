// SPDX-License-Identifier: GPL-2.0-only
/* Which operations on pagesets this kernel allows. */
#include "compat/pageset.h"
#include "compat/sysctl.h"
#include "core/zones.h"
#include "pcp/features.h"

struct pt_feature pt_feature_recalc = { .name = "recalc" };
struct pt_feature pt_feature_override = { .name = "override" };
struct pt_feature pt_feature_drain = { .name = "drain" };
struct pt_feature pt_feature_remote_drain = { .name = "remote-drain" };
struct pt_feature pt_feature_bypass = { .name = "bypass" };

bool pt_recalc_needs_sysctl;

void pt_pcp_register_features(void)
{
	const char *no_zones = pt_feature_off(&pt_feature_pagesets);
	const char *no_override = no_zones ?: pt_limits_lock_init();
	const char *no_drain = no_zones ?: pt_pageset_drain_init();
	const char *no_recalc = no_zones ?: pt_pageset_recalc_init();

	pt_recalc_needs_sysctl = no_recalc && PT_LIMITS_FOLLOW_WATERMARKS &&
				 pt_sysctl_read(PT_RECALC_SYSCTL) >= 0;
	pt_feature_register(&pt_feature_recalc, pt_recalc_needs_sysctl ? NULL : no_recalc);
	pt_feature_register(&pt_feature_override, no_override);
	pt_feature_register(&pt_feature_drain, no_drain);
	pt_feature_register(&pt_feature_remote_drain, no_drain || PT_PAGESET_HAS_LOCK ? no_drain :
			    "this kernel's pagesets have no lock, so drain interrupts its target");
	pt_feature_register(&pt_feature_bypass, no_override ?: no_drain);
}
