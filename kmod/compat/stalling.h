/* SPDX-License-Identifier: GPL-2.0-only */
/* What the current task and its cgroup tell of a stall. None of these sleeps or takes a lock. */
#ifndef PT_COMPAT_STALLING_H
#define PT_COMPAT_STALLING_H

#include <linux/timer.h>

/*
 * The id of its cgroup in the unified hierarchy or, if that is the root, of its memory cgroup.
 * 0 for the root. @path, unless NULL, gets as many of the last names as fit.
 */
u64 pt_own_cgroup(char *path, size_t size);

/*
 * Whether a cgroup's reclaim in this task holds nobody up: that of high_work_func() and, where PSI
 * can tell, what the task asked for by memory.reclaim or a lower limit.
 */
bool pt_reclaim_is_no_stall(void);

/* Whether a cgroup's reclaim in this task is for memory.high, and not for memory.max. */
bool pt_reclaims_for_high(void);

/* Whether @timer, which is being started, ends the sleep of mem_cgroup_handle_over_high(). */
bool pt_sleeps_over_high(const struct timer_list *timer);

/* Both are 0 without CONFIG_VM_EVENT_COUNTERS. The kills are those in cgroups too. */
unsigned long pt_oom_kills(void);
/* The waits of throttle_direct_reclaim(), which have no tracepoint. */
unsigned long pt_reserve_throttles(void);

#endif
