// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's work may be freed at any time, so we follow it with a fence of our own in the same
 * pool. The fence shows that all before it has started. It is finished, and its sender woken,
 * once its worker has gone idle or on to other work: a second worker may have run the fence.
 *
 * The worker may never get to run, so the task's sleep has a budget: MAX_WAIT_US at most, which
 * comes back at one part for every RUN_PER_WAIT that pass outside a wait.
 */
#include <linux/delay.h>
#include <linux/pid_namespace.h>
#include <linux/sched/prio.h>
#include <linux/sched/signal.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "compat/deferral.h"
#include "isolation/way.h"

#define MOST_WORKERS	4
#define FIRST_NAP_US	50
/* Twice the time after which the workqueue calls a rescuer (MAYDAY_INITIAL_TIMEOUT). */
#define MAX_WAIT_US	20000
#define RUN_PER_WAIT	9
/* A task that wakes late has been delayed by that too, but perhaps by another task. */
#define MAX_OVERRUN_US	30000

/* @asked counts works. The fence stands behind the first @fenced, and has passed @served. */
struct way {
	atomic_t asked;
	/* Covers the next six, and comes before the workqueue's pool->lock. */
	raw_spinlock_t lock;
	int fenced;
	int served;
	/* How many of @asked are known to have started. */
	int started;
	pid_t workers[MOST_WORKERS];
	/* When the whole budget is back, and until when no task waits because one gave up. */
	ktime_t refilled;
	ktime_t paused_until;
	int cpu;
	struct work_struct fence;
	wait_queue_head_t waiters;
};

static struct way __percpu *ways;
static struct workqueue_struct *queue;
static bool enabled;
static DEFINE_PER_CPU(atomic64_t, times_gave_way);
static DEFINE_PER_CPU(atomic64_t, times_gave_up);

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
	return atomic64_read(per_cpu_ptr(&times_gave_way, cpu));
}

u64 pt_times_gave_up(int cpu)
{
	return atomic64_read(per_cpu_ptr(&times_gave_up, cpu));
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
	if (asked != way->fenced && queue_work_on(way->cpu, queue, &way->fence))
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
	if (awaited) {
		replace_worker(way, 0, current->pid);
		way->started += way->started != atomic_read(&way->asked);
	}
	raw_spin_unlock_irqrestore(&way->lock, flags);
}

/*
 * A rescuer runs only its own queue's work, so its fence may have overtaken the kernel's. Unless
 * all of that was seen to start, the fence counts as not queued, and the next try queues it again.
 */
static void pass_fence(struct way *way, bool by_rescuer)
{
	lockdep_assert_held(&way->lock);
	if (way->started - way->fenced < 0) {
		if (by_rescuer) {
			way->fenced = way->served;
			return;
		}
		way->started = way->fenced;
	}
	WRITE_ONCE(way->served, way->fenced);
	follow(way);
}

/* Its own worker is waited for too: left ready behind the task, it would stall RCU Tasks. */
static void pagetune_fence(struct work_struct *work)
{
	struct way *way = container_of(work, struct way, fence);
	bool by_rescuer = pt_is_rescuer();

	raw_spin_lock_irq(&way->lock);
	replace_worker(way, current->pid, 0);
	replace_worker(way, 0, current->pid);
	if (!work_pending(work))
		pass_fence(way, by_rescuer);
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

/* Forgets those that are idle. */
static bool has_busy_worker(struct way *way)
{
	unsigned long flags;
	bool found = false;
	int i;

	for (i = 0; i < MOST_WORKERS; i++) {
		if (!READ_ONCE(way->workers[i]))
			continue;
		raw_spin_lock_irqsave(&way->lock, flags);
		if (is_busy(way->workers[i]))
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

	return lags(way) || has_busy_worker(way);
}

/* Beside any other task, the scheduler lets the worker in by itself. */
bool pt_way_is_owed(int cpu)
{
	struct way *way = per_cpu_ptr(ways, cpu);

	return pt_gives_way() && current->prio < MAX_RT_PRIO && !(current->flags & PF_EXITING) &&
	       pt_way_is_asked(cpu) && ktime_after(ktime_get(), READ_ONCE(way->paused_until));
}

static ktime_t deadline_of(struct way *way)
{
	ktime_t now = ktime_get();
	s64 missing = max_t(s64, ktime_us_delta(READ_ONCE(way->refilled), now), 0);

	return ktime_add_us(now, MAX_WAIT_US - div_s64(missing, RUN_PER_WAIT));
}

static void end_wait(struct way *way, s64 left_us, bool gave_up)
{
	u64 spent = MAX_WAIT_US - max_t(s64, left_us, -MAX_OVERRUN_US);
	ktime_t refilled = ktime_add_us(ktime_get(), spent * RUN_PER_WAIT);

	raw_spin_lock_irq(&way->lock);
	/* Another task may have waited on this CPU at the same time. */
	WRITE_ONCE(way->refilled, max(way->refilled, refilled));
	if (gave_up)
		WRITE_ONCE(way->paused_until, way->refilled);
	raw_spin_unlock_irq(&way->lock);
	if (gave_up)
		atomic64_inc(per_cpu_ptr(&times_gave_up, way->cpu));
}

/* A task that has moved to another CPU is no longer in the way. */
static bool is_in_the_way(int cpu)
{
	return raw_smp_processor_id() == cpu && pt_way_is_owed(cpu);
}

void pt_give_way(void)
{
	int cpu = raw_smp_processor_id();
	struct way *way = per_cpu_ptr(ways, cpu);
	s64 nap = FIRST_NAP_US, left;
	ktime_t deadline;
	bool owed;

	if (!pt_way_is_owed(cpu))
		return;
	atomic64_inc(per_cpu_ptr(&times_gave_way, cpu));
	for (deadline = deadline_of(way);;) {
		left = ktime_us_delta(deadline, ktime_get());
		owed = is_in_the_way(cpu);
		if (!owed || left <= 0)
			break;
		if (lags(way)) {
			nap = FIRST_NAP_US;
			pt_way_follow(cpu);
			wait_event_hrtimeout(way->waiters, !lags(way), left * NSEC_PER_USEC);
		} else {
			usleep_range(min(nap, left), min(2 * nap, left));
			nap = min(4 * nap, left);
		}
	}
	end_wait(way, left, owed);
}

int pt_way_create(void)
{
	int cpu;

	queue = pt_alloc_percpu_queue("pagetune-shield");
	if (!queue)
		return -ENOMEM;
	ways = alloc_percpu(struct way);
	if (!ways) {
		destroy_workqueue(queue);
		return -ENOMEM;
	}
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
	pt_destroy_percpu_queue(queue);
	free_percpu(ways);
}
