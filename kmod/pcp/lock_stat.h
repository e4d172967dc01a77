/* SPDX-License-Identifier: GPL-2.0-only */
/* Contended acquisitions of zone->lock. */
#ifndef PT_PCP_LOCK_STAT_H
#define PT_PCP_LOCK_STAT_H

#include "core/histogram.h"
#include "core/measurement.h"

struct pt_waits {
	u64 count;
	u64 nanoseconds;
};

/* @lists waited in order to refill or flush a per-CPU list; @direct went round them. */
struct pt_lock_stat {
	struct pt_waits lists;
	struct pt_waits direct;
	u64 histogram[PAGETUNE_HISTOGRAM_BUCKETS];
};

extern struct pt_feature pt_feature_lock_stat;

int pt_lock_stat_init(void);

/* By pt_zone_index(). Needs the lock of pt_stat_session. */
const struct pt_lock_stat *pt_lock_stat_of(int index);

/* For all zones, and whenever the hook has been attached. Needs no lock. */
struct pt_waits pt_lock_waits_ever(void);

#endif
