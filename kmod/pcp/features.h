/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_PCP_FEATURES_H
#define PT_PCP_FEATURES_H

#include "core/feature.h"

extern struct pt_feature pt_feature_recalc;
extern struct pt_feature pt_feature_override;
extern struct pt_feature pt_feature_drain;
extern struct pt_feature pt_feature_remote_drain;
extern struct pt_feature pt_feature_bypass;

/*
 * Its handler recomputes every zone's watermarks and, with them, the limits. An
 * empty write runs it and, unlike writing the value back, undoes nobody else's.
 */
#define PT_RECALC_SYSCTL	"sys/vm/watermark_scale_factor"

/* Where the kernel's own function is out of reach. */
extern bool pt_recalc_needs_sysctl;

void pt_pcp_register_features(void);

#endif
