// SPDX-License-Identifier: GPL-2.0-only
/*
 * The module's one thread. A workqueue would not do: an unbound one may run on
 * a CPU that we must leave alone, and a bound one loses its CPU to hotplug.
 */
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/mutex.h>
#include <linux/sched.h>

#include "core/event.h"
#include "core/isolation.h"
#include "core/worker.h"

#define PERIOD_MS	250

static DEFINE_MUTEX(works_lock);
static LIST_HEAD(works);
static struct task_struct *thread;
static atomic_t woken;

static bool run_works(void)
{
	struct pt_periodic_work *work;
	bool again = false;

	mutex_lock(&works_lock);
	list_for_each_entry(work, &works, link)
		again |= work->run();
	mutex_unlock(&works_lock);
	return again;
}

static void sleep_until_due(bool briefly)
{
	ktime_t period = ms_to_ktime(PERIOD_MS);

	set_current_state(TASK_IDLE);
	/* A pinned timer cannot be handed to an isolated CPU. */
	if (!atomic_read(&woken) && !kthread_should_stop())
		schedule_hrtimeout(briefly ? &period : NULL, HRTIMER_MODE_REL_PINNED);
	__set_current_state(TASK_RUNNING);
}

static int thread_main(void *unused)
{
	while (!kthread_should_stop()) {
		/* Hotplug wakes us before it has finished, so look twice. */
		bool again = atomic_xchg(&woken, 0);

		pt_keep_to_housekeeping(current, NUMA_NO_NODE);
		again |= run_works();
		sleep_until_due(again);
	}
	return 0;
}

void pt_worker_wake(void)
{
	atomic_set(&woken, 1);
	wake_up_process(thread);
}

void pt_periodic_work_add(struct pt_periodic_work *work)
{
	mutex_lock(&works_lock);
	list_add_tail(&work->link, &works);
	mutex_unlock(&works_lock);
	pt_worker_wake();
}

void pt_periodic_work_remove(struct pt_periodic_work *work)
{
	mutex_lock(&works_lock);
	list_del(&work->link);
	mutex_unlock(&works_lock);
}

static int follow_isolation(struct notifier_block *block, unsigned long type, void *event)
{
	if (type == PAGETUNE_EVENT_TYPE_ISOLATED)
		pt_worker_wake();
	return NOTIFY_OK;
}

static struct notifier_block listener = { .notifier_call = follow_isolation };

int pt_worker_init(void)
{
	thread = kthread_create(thread_main, NULL, "pagetune");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	pt_keep_to_housekeeping(thread, NUMA_NO_NODE);
	wake_up_process(thread);
	pt_event_listen(&listener);
	return 0;
}

void pt_worker_exit(void)
{
	pt_event_unlisten(&listener);
	kthread_stop(thread);
}
