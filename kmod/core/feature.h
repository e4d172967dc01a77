/* SPDX-License-Identifier: GPL-2.0-only */
/* What this kernel lets the module do, and why not. */
#ifndef PT_CORE_FEATURE_H
#define PT_CORE_FEATURE_H

#include <linux/list.h>

#include "core/request.h"

/**
 * struct pt_feature - something that a kernel may or may not allow
 * @name: as users see it
 * @obstacle: optional; gives a reason that can come and go, or NULL. Must not sleep.
 * @reason: why it is off for good, or NULL; set by pt_feature_register()
 * @link: private
 */
struct pt_feature {
	const char *name;
	const char *(*obstacle)(void);
	const char *reason;
	struct list_head link;
};

/* Complete before the front ends start, so that they need no lock. */
extern struct list_head pt_features;

#define pt_for_each_feature(feature) list_for_each_entry(feature, &pt_features, link)

/* Only while loading. A NULL @reason means available. Users see the features in this order. */
void pt_feature_register(struct pt_feature *feature, const char *reason);

/* Why the feature is off, or NULL. */
const char *pt_feature_off(const struct pt_feature *feature);

int pt_require(struct pt_request *req, const struct pt_feature *feature);

#endif
