// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ktime.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "compat/stalling.h"
#include "core/task_table.h"
#include "stalls/buffers.h"
#include "stalls/levels.h"
#include "stalls/probes.h"

/* Reclaim and compaction run under PF_MEMALLOC, so a task is in one stall at most. */
struct stall {
	u64 began;
	u8 kind;
	u8 order;
};

/* Its timer ends it, in another task or an interrupt. */
struct sleep {
	u64 began;
	struct pt_stalls who;
};

static struct in_progress {
	struct pt_task_keys tasks;
	struct stall stalls[PT_TASK_SLOTS];
	struct pt_task_keys timers;
	struct sleep sleeps[PT_TASK_SLOTS];
} *in_progress;

/* While it is 0, the end of a timer costs one load. */
static atomic_t sleepers;

static u64 since(u64 began)
{
	return max_t(s64, ktime_get_mono_fast_ns() - began, 0);
}

static int claim(struct pt_task_keys *table, const void *key)
{
	int slot = pt_task_claim(table, (unsigned long)key);

	if (slot < 0)
		pt_levels_note_untimed();
	return slot;
}

static void begin(enum pagetune_stall_kind kind, unsigned int order)
{
	int slot = claim(&in_progress->tasks, current);

	if (slot >= 0)
		in_progress->stalls[slot] = (struct stall){ ktime_get_mono_fast_ns(), kind, order };
}

static struct stall *own_stall(void)
{
	int slot = pt_task_find(&in_progress->tasks, (unsigned long)current);

	return slot < 0 ? NULL : &in_progress->stalls[slot];
}

static void stall_ends(void *unused)
{
	struct stall *stall = own_stall();

	if (!stall)
		return;
	pt_stall_record(stall->kind, stall->order, since(stall->began), NULL);
	pt_task_release(&in_progress->tasks, stall - in_progress->stalls);
}

/* Kernels give the order before or after the gfp flags. __GFP_DIRECT_RECLAIM is the larger. */
static void reclaim_begins(void *unused, unsigned int one, unsigned int other)
{
	pt_levels_note_node(numa_mem_id());
	begin(PAGETUNE_STALL_KIND_RECLAIM, min(one, other));
}

static void node_reclaim_begins(void *unused, int nid, unsigned int one, unsigned int other)
{
	begin(PAGETUNE_STALL_KIND_RECLAIM, min(one, other));
}

static void cgroup_reclaim_begins(void *unused)
{
	if (!pt_reclaim_is_no_stall())
		begin(pt_reclaims_for_high() ? PAGETUNE_STALL_KIND_HIGH : PAGETUNE_STALL_KIND_LIMIT,
		      0);
}

/* kcompactd and vm.compact_memory do without PF_MEMALLOC. */
static void compaction_begins(void *unused)
{
	if (current->flags & PF_MEMALLOC)
		begin(PAGETUNE_STALL_KIND_COMPACTION, 0);
}

static void compaction_checks_goal(void *unused, struct zone *zone, int order)
{
	struct stall *stall = current->flags & PF_MEMALLOC ? own_stall() : NULL;

	if (stall)
		stall->order = order;
}

/* kswapd is throttled too, but is in no stall. */
static void throttling_ends(void *unused, int nid, int timeout_us, int delayed_us)
{
	struct stall *stall = own_stall();

	if (stall)
		pt_stall_record(PAGETUNE_STALL_KIND_THROTTLED, stall->order,
				min((u64)max(delayed_us, 0) * NSEC_PER_USEC, since(stall->began)),
				NULL);
}

/* Both run under the lock of the timer's base. */
static void timer_starts(void *unused, struct timer_list *timer)
{
	int slot = pt_sleeps_over_high(timer) ? claim(&in_progress->timers, timer) : -1;

	if (slot < 0)
		return;
	pt_stalls_name_current(&in_progress->sleeps[slot].who);
	in_progress->sleeps[slot].began = ktime_get_mono_fast_ns();
	atomic_inc(&sleepers);
}

/* Whether it has expired or the sleeper was killed. */
static void timer_ends(void *unused, struct timer_list *timer)
{
	int slot = atomic_read(&sleepers) ?
		   pt_task_find(&in_progress->timers, (unsigned long)timer) : -1;

	if (slot < 0)
		return;
	pt_stall_record(PAGETUNE_STALL_KIND_HIGH, 0, since(in_progress->sleeps[slot].began),
			&in_progress->sleeps[slot].who);
	pt_task_release(&in_progress->timers, slot);
	atomic_dec(&sleepers);
}

/* Each end is attached before its beginning, so that no slot stays taken. */
struct pt_probe pt_stall_probes[] = {
	{ "mm_vmscan_direct_reclaim_end", stall_ends },
	{ "mm_vmscan_direct_reclaim_begin", reclaim_begins },
	{ "mm_vmscan_node_reclaim_end", stall_ends, .optional = true },
	{ "mm_vmscan_node_reclaim_begin", node_reclaim_begins, .optional = true },
	{ "mm_vmscan_memcg_reclaim_end", stall_ends, .optional = true },
	{ "mm_vmscan_memcg_reclaim_begin", cgroup_reclaim_begins, .optional = true },
	{ "mm_compaction_end", stall_ends, .optional = true },
	{ "mm_compaction_finished", compaction_checks_goal, .optional = true },
	{ "mm_compaction_begin", compaction_begins, .optional = true },
	{ "mm_vmscan_throttled", throttling_ends, .optional = true },
	{ "timer_cancel", timer_ends },
	{ "timer_start", timer_starts },
	{}
};

bool pt_stall_kind_is_seen(enum pagetune_stall_kind kind)
{
	void * const functions[PT_STALL_KINDS] = {
		[PAGETUNE_STALL_KIND_RECLAIM] = reclaim_begins,
		[PAGETUNE_STALL_KIND_LIMIT] = cgroup_reclaim_begins,
		[PAGETUNE_STALL_KIND_HIGH] = cgroup_reclaim_begins,
		[PAGETUNE_STALL_KIND_COMPACTION] = compaction_begins,
		[PAGETUNE_STALL_KIND_THROTTLED] = throttling_ends,
	};
	const struct pt_probe *probe = pt_stall_probes;

	while (probe->function != functions[kind])
		probe++;
	return probe->tracepoint;
}

int pt_stall_probes_create(void)
{
	atomic_set(&sleepers, 0);
	in_progress = kvzalloc(sizeof(*in_progress), GFP_KERNEL);
	return in_progress ? 0 : -ENOMEM;
}

void pt_stall_probes_destroy(void)
{
	kvfree(in_progress);
	in_progress = NULL;
}
