// SPDX-License-Identifier: GPL-2.0-only
/* What this kernel lets the module do, and why not. */
#include <linux/errno.h>
#include <linux/printk.h>

#include "core/feature.h"

static const char * const names[PT_NR_FEATURES] = {
	[PT_FEATURE_PAGESETS] = "pagesets",
	[PT_FEATURE_RECALC] = "recalc",
	[PT_FEATURE_OVERRIDE] = "override",
	[PT_FEATURE_DRAIN] = "drain",
	[PT_FEATURE_REMOTE_DRAIN] = "remote-drain",
	[PT_FEATURE_BYPASS] = "bypass",
	[PT_FEATURE_NUMA_STAT] = "numa-stat",
	[PT_FEATURE_LOCK_STAT] = "lock-stat",
	[PT_FEATURE_COMPACT_STAT] = "compact-stat",
	[PT_FEATURE_HUGECLEAR] = "hugeclear",
	[PT_FEATURE_BLOCK_MAP] = "block-map",
	[PT_FEATURE_COMPACT] = "compact",
};

static const char *reasons[PT_NR_FEATURES];

void pt_feature_decide(enum pt_feature feature, const char *reason)
{
	WRITE_ONCE(reasons[feature], reason);
	if (reason)
		pr_info("%s is off: %s\n", names[feature], reason);
}

const char *pt_feature_name(enum pt_feature feature)
{
	return names[feature];
}

const char *pt_feature_off(enum pt_feature feature)
{
	return READ_ONCE(reasons[feature]);
}

int pt_require(struct pt_request *req, enum pt_feature feature)
{
	const char *reason = pt_feature_off(feature);

	return reason ? pt_refuse(req, -EOPNOTSUPP, reason) : 0;
}
