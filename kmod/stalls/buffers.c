// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ktime.h>
#include <linux/percpu.h>
#include <linux/sched.h>

#include "compat/stalling.h"
#include "core/histogram.h"
#include "stalls/buffers.h"

#define BUFFER_ROWS	8

/* @lock comes before minutes_lock. The rows belong to @minute. */
struct buffer {
	raw_spinlock_t lock;
	int used;
	struct pt_open_minute minute;
	struct pt_stalls rows[BUFFER_ROWS];
	struct pt_stall_totals totals[PT_STALL_KINDS - 1];
};

static struct buffer __percpu *buffers;

int pt_buffers_create(void)
{
	int cpu;

	buffers = alloc_percpu(struct buffer);
	if (!buffers)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		raw_spin_lock_init(&per_cpu_ptr(buffers, cpu)->lock);
	return 0;
}

void pt_buffers_destroy(void)
{
	free_percpu(buffers);
	buffers = NULL;
}

void pt_stalls_name_current(struct pt_stalls *stalls)
{
	struct pt_sufferer *cgroup = &stalls->of_cgroup;

	*stalls = (struct pt_stalls){ .pid = current->tgid };
	cgroup->cgroup = pt_own_cgroup(cgroup->name, sizeof(cgroup->name));
	/* The leader outlives its threads. The last byte stays NUL if it is being renamed. */
	memcpy(stalls->comm, READ_ONCE(current->group_leader)->comm, sizeof(stalls->comm) - 1);
}

static void flush(struct buffer *buffer)
{
	buffer->minute = pt_history_add(buffer->minute.number, buffer->rows, buffer->used);
	WRITE_ONCE(buffer->used, 0);
}

static struct pt_stalls *row_for(struct buffer *buffer, enum pagetune_stall_kind kind,
				 const struct pt_stalls *who)
{
	u64 cgroup = who ? who->of_cgroup.cgroup : pt_own_cgroup(NULL, 0);
	pid_t pid = who ? who->pid : current->tgid;
	struct pt_stalls *row;

	for (row = buffer->rows; row < buffer->rows + buffer->used; row++)
		if (row->pid == pid && row->of_cgroup.cgroup == cgroup &&
		    row->of_cgroup.tally.kind == kind)
			return row;
	if (buffer->used == BUFFER_ROWS)
		flush(buffer);
	row = &buffer->rows[buffer->used];
	WRITE_ONCE(buffer->used, buffer->used + 1);
	if (who)
		*row = *who;
	else
		pt_stalls_name_current(row);
	return row;
}

void pt_stall_record(enum pagetune_stall_kind kind, unsigned int order, u64 nanoseconds,
		     const struct pt_stalls *who)
{
	struct pt_tally stall = { nanoseconds ?: 1, nanoseconds ?: 1, 1, kind, order };
	/* The lock makes any CPU's buffer safe. This one's is only the cheapest. */
	struct buffer *buffer = raw_cpu_ptr(buffers);
	struct pt_stall_totals *totals = &buffer->totals[kind - 1];
	u64 now = ktime_get_boot_fast_ns();
	struct pt_stalls *row;
	unsigned long flags;

	raw_spin_lock_irqsave(&buffer->lock, flags);
	if (now >= buffer->minute.end)
		flush(buffer);
	row = row_for(buffer, kind, who);
	if (stall.longest > row->of_cgroup.tally.longest)
		row->longest_ended = now;
	pt_tally_add(&row->of_cgroup.tally, &stall);
	totals->nanoseconds += stall.nanoseconds;
	totals->histogram[pt_bucket(stall.nanoseconds)]++;
	raw_spin_unlock_irqrestore(&buffer->lock, flags);
}

void pt_buffers_flush(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct buffer *buffer = per_cpu_ptr(buffers, cpu);

		if (!READ_ONCE(buffer->used))
			continue;
		raw_spin_lock_irq(&buffer->lock);
		flush(buffer);
		raw_spin_unlock_irq(&buffer->lock);
	}
}

void pt_stall_totals(enum pagetune_stall_kind kind, struct pt_stall_totals *totals)
{
	int cpu, bucket;

	*totals = (struct pt_stall_totals){};
	for_each_possible_cpu(cpu) {
		const struct pt_stall_totals *own = &per_cpu_ptr(buffers, cpu)->totals[kind - 1];

		totals->nanoseconds += READ_ONCE(own->nanoseconds);
		for (bucket = 0; bucket < PAGETUNE_HISTOGRAM_BUCKETS; bucket++)
			totals->histogram[bucket] += READ_ONCE(own->histogram[bucket]);
	}
}
