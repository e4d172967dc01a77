/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One view of per-CPU pagesets for every kernel. Callers keep hotplug from freeing
 * them, and pass populated zones only: the others share a pageset that is not ours.
 */
#ifndef PT_COMPAT_PAGESET_H
#define PT_COMPAT_PAGESET_H

#include <linux/mmzone.h>

#include "compat/limits.h"
#include "probes.h"

#define PT_SHAPE(letter)	__is_defined(PT_HAVE_SHAPE_##letter)

/* Unless exactly one shape is proven, nothing here may be called. */
#define PT_SHAPE_KNOWN \
	(PT_SHAPE(A) + PT_SHAPE(B) + PT_SHAPE(C) + PT_SHAPE(D) + PT_SHAPE(E) == 1)
/* Whether a zone records the kernel's limits apart from its pagesets. */
#define PT_ZONE_KEEPS_LIMITS	(PT_SHAPE(B) || PT_LIMITS_FOLLOW_WATERMARKS)
/* Whether recomputing the watermarks recomputes the limits. */
#define PT_LIMITS_FOLLOW_WATERMARKS (PT_SHAPE(C) || PT_PAGESET_HAS_LOCK)
/* Whether another CPU's lists can be reached without interrupting it. */
#define PT_PAGESET_HAS_LOCK	(PT_SHAPE(D) || PT_SHAPE(E))
/* Whether high moves by itself between high_min and high_max. */
#define PT_HIGH_TUNES_ITSELF	PT_SHAPE(E)

struct pt_pageset {
	struct pt_limits limits;
	u32 high;
	u32 count;
};

/* Each returns NULL, or why the job cannot be done here. */
const char *pt_pageset_init(void);
const char *pt_pageset_drain_init(void);
const char *pt_pageset_recalc_init(void);

/* Takes no lock, so the fields may be from different moments. */
struct pt_pageset pt_pageset_read(struct zone *zone, int cpu);

/* Whether the caller is refilling or flushing a list. Needs preemption off, and no lock. */
bool pt_own_pageset_locked(struct zone *zone);

/* Needs the limits lock. The caller answers for the values. */
void pt_pageset_write(struct zone *zone, int cpu, struct pt_limits limits);

/* Zeroes unless PT_ZONE_KEEPS_LIMITS. */
struct pt_limits pt_zone_limits(struct zone *zone);

/* Frees about one batch. Without PT_PAGESET_HAS_LOCK it interrupts @cpu. */
int pt_pageset_drain_step(struct zone *zone, int cpu);

/* With and without PT_LIMITS_FOLLOW_WATERMARKS. Both take the limits lock themselves. */
void pt_all_zones_recalc(void);
void pt_zone_recalc(struct zone *zone);

#endif
