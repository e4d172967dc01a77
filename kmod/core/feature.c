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
};

static const char *reasons[PT_NR_FEATURES];

void pt_feature_decide(enum pt_feature feature, const char *reason)
{
	reasons[feature] = reason;
	if (reason)
		pr_info("%s is off: %s\n", names[feature], reason);
}

const char *pt_feature_name(enum pt_feature feature)
{
	return names[feature];
}

const char *pt_feature_off(enum pt_feature feature)
{
	return reasons[feature];
}

int pt_require(struct pt_request *req, enum pt_feature feature)
{
	if (reasons[feature])
		return pt_refuse(req, -EOPNOTSUPP, reasons[feature]);
	return 0;
}
