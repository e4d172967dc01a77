// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's work may be freed at any time, so we follow it with a fence of our own in the same
 * pool. The fence shows that all before it has started. It is finished, and its sender woken,
 * once its worker has gone idle or on to other work: a second worker may have run the fence.
 */
#include <linux/delay.h>
#include <linux/pid_namespace.h>
#include <linux/sched/prio.h>
#include <linux/sched/signal.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "isolation/way.h"

#define MOST_WORKERS	4
#define FIRST_NAP_US	50
#define LONGEST_NAP_US	500000

/* @asked counts works. The fence stands behind the first @fenced, and has passed @served. */
struct way {
	atomic_t asked;
	/* Covers the next three, and comes before the pool's lock. */
	raw_spinlock_t lock;
	int fenced;
	int served;
	pid_t workers[MOST_WORKERS];
	int cpu;
	struct work_struct fence;
	wait_queue_head_t waiters;
};

static struct way __percpu *ways;
static bool enabled;
static DEFINE_PER_CPU(u64, gave_way);

void pt_way_switch(bool on)
{
	WRITE_ONCE(enabled, on);
}

bool pt_gives_way(void)
{
	return READ_ONCE(enabled);
}

u64 pt_times_gave_way(int cpu)
{
	return READ_ONCE(per_cpu(gave_way, cpu));
}

void pt_way_ask(int cpu)
{
	atomic_inc(&per_cpu_ptr(ways, cpu)->asked);
}

static bool lags(struct way *way)
{
	return atomic_read(&way->asked) != READ_ONCE(way->served);
}

static void follow(struct way *way)
{
	int asked = atomic_read(&way->asked);

	lockdep_assert_held(&way->lock);
	if (asked != way->fenced && schedule_work_on(way->cpu, &way->fence))
		way->fenced = asked;
}

void pt_way_follow(int cpu)
{
	struct way *way = per_cpu_ptr(ways, cpu);
	unsigned long flags;

	raw_spin_lock_irqsave(&way->lock, flags);
	follow(way);
	raw_spin_unlock_irqrestore(&way->lock, flags);
}

static void replace_worker(struct way *way, pid_t old, pid_t new)
{
	int i;

	lockdep_assert_held(&way->lock);
	for (i = 0; i < MOST_WORKERS; i++) {
		if (way->workers[i] == old) {
			WRITE_ONCE(way->workers[i], new);
			return;
		}
	}
}

void pt_way_note_work(bool awaited)
{
	struct way *way = raw_cpu_ptr(ways);
	unsigned long flags;

	raw_spin_lock_irqsave(&way->lock, flags);
	replace_worker(way, current->pid, 0);
	if (awaited)
		replace_worker(way, 0, current->pid);
	raw_spin_unlock_irqrestore(&way->lock, flags);
}

/* Its own worker is waited for too: left ready behind the task, it would stall RCU Tasks. */
static void pagetune_fence(struct work_struct *work)
{
	struct way *way = container_of(work, struct way, fence);

	pt_way_note_work(true);
	raw_spin_lock_irq(&way->lock);
	if (!work_pending(work))
		WRITE_ONCE(way->served, way->fenced);
	follow(way);
	raw_spin_unlock_irq(&way->lock);
	wake_up_all(&way->waiters);
}

static bool is_busy(pid_t number)
{
	struct task_struct *worker;
	bool busy;

	rcu_read_lock();
	worker = pid_task(find_pid_ns(number, &init_pid_ns), PIDTYPE_PID);
	busy = worker && (worker->flags & PF_WQ_WORKER) && task_state_to_char(worker) != 'I';
	rcu_read_unlock();
	return busy;
}

/* Forgets those that are idle, or with @give_up all. */
static bool has_busy_worker(struct way *way, bool give_up)
{
	unsigned long flags;
	bool found = false;
	int i;

	for (i = 0; i < MOST_WORKERS; i++) {
		if (!READ_ONCE(way->workers[i]))
			continue;
		raw_spin_lock_irqsave(&way->lock, flags);
		if (!give_up && is_busy(way->workers[i]))
			found = true;
		else
			WRITE_ONCE(way->workers[i], 0);
		raw_spin_unlock_irqrestore(&way->lock, flags);
	}
	return found;
}

bool pt_way_is_asked(int cpu)
{
	struct way *way = per_cpu_ptr(ways, cpu);

	return lags(way) || has_busy_worker(way, false);
}

/* Beside any other task, the scheduler lets the worker in by itself. */
bool pt_way_is_owed(void)
{
	return pt_gives_way() && current->prio < MAX_RT_PRIO && !(current->flags & PF_EXITING) &&
	       pt_way_is_asked(smp_processor_id());
}

void pt_give_way(void)
{
	struct way *way = this_cpu_ptr(ways);
	unsigned int nap = FIRST_NAP_US;

	if (pt_way_is_owed())
		this_cpu_inc(gave_way);
	while (pt_way_is_owed() && !fatal_signal_pending(current)) {
		if (lags(way)) {
			nap = FIRST_NAP_US;
			pt_way_follow(way->cpu);
			wait_event_killable_timeout(way->waiters, !lags(way), HZ / 10);
		} else if (has_busy_worker(way, nap > LONGEST_NAP_US)) {
			usleep_range(nap, 2 * nap);
			nap *= 4;
		}
	}
}

int pt_way_create(void)
{
	int cpu;

	ways = alloc_percpu(struct way);
	if (!ways)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		struct way *way = per_cpu_ptr(ways, cpu);

		way->cpu = cpu;
		raw_spin_lock_init(&way->lock);
		INIT_WORK(&way->fence, pagetune_fence);
		init_waitqueue_head(&way->waiters);
	}
	return 0;
}

void pt_way_destroy(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		cancel_work_sync(&per_cpu_ptr(ways, cpu)->fence);
	free_percpu(ways);
}
