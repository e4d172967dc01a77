/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The last day, by the minute. The open minute has room for many sufferers, and keeps the worst
 * when it closes. So a storm fills only its own minutes. Times are those of CLOCK_BOOTTIME.
 */
#ifndef PT_STALLS_HISTORY_H
#define PT_STALLS_HISTORY_H

#include <linux/types.h>
#include <uapi/linux/pagetune.h>

#define PT_STALL_KINDS	(PAGETUNE_STALL_KIND_THROTTLED + 1)
#define PT_NAME_SIZE	88

struct pt_tally {
	u64 nanoseconds;
	u64 longest;
	u32 count;
	u8 kind;
	/* The highest that was asked for. */
	u8 order;
};

/* The stalls of one kind. @name is a cgroup's path or, with a @pid, a process's name. */
struct pt_sufferer {
	struct pt_tally tally;
	u64 cgroup;
	pid_t pid;
	char name[PT_NAME_SIZE];
};

/* One process's stalls of one kind, on their way from a CPU. */
struct pt_stalls {
	struct pt_sufferer of_cgroup;
	pid_t pid;
	char comm[16];
	u64 longest_ended;
};

/**
 * struct pt_minute - all of a minute but its sufferers
 * @number: counts from 1
 * @start: when it opened
 * @end: when the wall clock, as it was set then, reaches the next minute
 * @log_clock: the time of the kernel's log at @start
 * @longest_ended: when the stall in its row of the role "longest" did
 * @lock_waits: for zone locks
 * @lock_wait_ns: their time
 * @kinds: by kind, less one
 * @changes: a bit for each type of event
 * @kills: by the OOM killer
 * @untimed: stalls that are in no other count
 * @huge_blocks: the fewest that were free, or U32_MAX
 * @distances: each zone's least free pages above its min watermark, or S32_MAX
 */
struct pt_minute {
	u64 number;
	u64 start;
	u64 end;
	u64 log_clock;
	u64 longest_ended;
	u64 lock_waits;
	u64 lock_wait_ns;
	struct pt_tally kinds[PT_STALL_KINDS - 1];
	u64 changes;
	u32 kills;
	u32 untimed;
	u32 huge_blocks;
	s32 distances[PAGETUNE_HISTORY_ZONES];
};

static inline void pt_tally_add(struct pt_tally *sum, const struct pt_tally *more)
{
	sum->nanoseconds += more->nanoseconds;
	sum->count += more->count;
	sum->kind = more->kind;
	if (more->longest > sum->longest)
		sum->longest = more->longest;
	if (more->order > sum->order)
		sum->order = more->order;
}

/* The rest may be called only between these two. pt_history_destroy() is safe after a failure. */
int pt_history_create(void);
void pt_history_destroy(void);

/* Allocates ahead, without reclaim. Callers take turns. */
void pt_history_grow(void);

/* The open minute. */
struct pt_open_minute {
	u64 number;
	u64 end;
};

/* Adds to the minute of that @number, and closes the open one if it is due. For any context. */
struct pt_open_minute pt_history_add(u64 number, const struct pt_stalls *stalls, int count);

/* Adds the counts of @sample to the open minute, and keeps the lower of each level. */
void pt_history_sample(const struct pt_minute *sample);

/* These give false for one that is not there. *@open is set to the open minute's number. */
bool pt_history_minute(u64 number, struct pt_minute *minute, u64 *open);
/* The rows are counted through all roles. An unused one has no stalls. */
bool pt_history_row(u64 number, int row, struct pt_sufferer *sufferer,
		    enum pagetune_sufferer_role *role, u64 *open);

#endif
