// SPDX-License-Identifier: GPL-2.0-only
#include <linux/errno.h>
#include <linux/printk.h>

#include "core/feature.h"

LIST_HEAD(pt_features);

void pt_feature_register(struct pt_feature *feature, const char *reason)
{
	feature->reason = reason;
	list_add_tail(&feature->link, &pt_features);
	if (reason)
		pr_info("%s is off: %s\n", feature->name, reason);
}

const char *pt_feature_off(const struct pt_feature *feature)
{
	return feature->reason ?: feature->obstacle ? feature->obstacle() : NULL;
}

int pt_require(struct pt_request *req, const struct pt_feature *feature)
{
	const char *reason = pt_feature_off(feature);

	return reason ? pt_refuse(req, -EOPNOTSUPP, reason) : 0;
}
