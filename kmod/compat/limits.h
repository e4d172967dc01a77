/* SPDX-License-Identifier: GPL-2.0-only */
/* A pageset's limits, in one shape for every kernel. The command includes this too. */
#ifndef PT_COMPAT_LIMITS_H
#define PT_COMPAT_LIMITS_H

#include <linux/types.h>

/* Where high does not tune itself, high_min and high_max are both high. */
struct pt_limits {
	__u32 batch;
	__u32 high_min;
	__u32 high_max;
};

#endif
