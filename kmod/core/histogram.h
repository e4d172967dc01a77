/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_CORE_HISTOGRAM_H
#define PT_CORE_HISTOGRAM_H

#include <linux/bitops.h>
#include <linux/kernel.h>
#include <uapi/linux/pagetune.h>

/* Bucket n holds times below 2^n ns that no earlier one does. The last takes the rest. */
static inline int pt_bucket(u64 nanoseconds)
{
	return min(fls64(nanoseconds), PAGETUNE_HISTOGRAM_BUCKETS - 1);
}

#endif
