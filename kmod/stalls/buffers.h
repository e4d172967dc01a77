/* SPDX-License-Identifier: GPL-2.0-only */
/* Each CPU adds up its own stalls, so that a storm does not queue for the history's lock. */
#ifndef PT_STALLS_BUFFERS_H
#define PT_STALLS_BUFFERS_H

#include "stalls/history.h"

struct pt_stall_totals {
	u64 nanoseconds;
	u64 histogram[PAGETUNE_HISTOGRAM_BUCKETS];
};

/* The rest may be called only between these two, and while there is a history. */
int pt_buffers_create(void);
void pt_buffers_destroy(void);

/* Names the current task and its cgroup in @stalls. */
void pt_stalls_name_current(struct pt_stalls *stalls);

/* One stall that has just ended. @who is NULL for the current task. For any context but NMI. */
void pt_stall_record(enum pagetune_stall_kind kind, unsigned int order, u64 nanoseconds,
		     const struct pt_stalls *who);

/* Passes every CPU's stalls on to the history, and interrupts none. */
void pt_buffers_flush(void);

/* Since pt_buffers_create(). */
void pt_stall_totals(enum pagetune_stall_kind kind, struct pt_stall_totals *totals);

#endif
