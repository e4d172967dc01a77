/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_OWNERS_LOCKDOWN_H
#define PT_OWNERS_LOCKDOWN_H

#include "compat/addresses.h"
#include "core/feature.h"

/* pt_require() for a feature that reads what /proc/kcore shows, though only names get out. */
static inline int pt_require_reading(struct pt_request *req, const struct pt_feature *feature)
{
	int err = pt_require(req, feature);

	if (!err && pt_reading_is_locked_down())
		return pt_refuse(req, -EOPNOTSUPP, "the kernel is locked down for confidentiality");
	return err;
}

#endif
