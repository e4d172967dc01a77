// SPDX-License-Identifier: GPL-2.0-only
/*
 * A rescue only puts a kill off. It has averted one once somebody has freed memory and no kill
 * has come, or once none has come for a minute. Page cache does not count as freed: reclaim cannot
 * take what is under memory.min.
 */
#include <linux/oom.h>
#include <linux/sched/signal.h>
#include <linux/spinlock.h>
#include <linux/vmstat.h>

#include "compat/pageset.h"
#include "core/hotplug.h"
#include "core/rescue.h"
#include "core/worker.h"

#define AVERTED_IF_FREED_MS	2000
#define AVERTED_ANYWAY_MS	60000

/* Covers all below. Nothing is taken under it. */
static DEFINE_SPINLOCK(rescue_lock);
static struct pt_episode episode;
/* Memory has been freed once this zone has that many unused pages. */
static struct zone *watched_zone;
static unsigned long freed_mark;
/* The callback of a rescue that has not been followed by a kill, so far. */
static void (*awaiting)(void);
static unsigned long kills_before;
/* Whether our thread has anything to look for. */
static bool unsettled;

/* As oom_kill in /proc/vmstat. A cgroup's kills are among them, and never pass our notifier. */
static unsigned long count_kills(void)
{
	unsigned long kills = 0;
#ifdef CONFIG_VM_EVENT_COUNTERS
	int cpu;

	for_each_possible_cpu(cpu)
		kills += READ_ONCE(per_cpu(vm_event_states, cpu).event[OOM_KILL]);
#endif
	return kills;
}

/* out_of_memory() would wait for such a task, and choose no other. */
static bool victim_is_exiting(void)
{
	bool found = fatal_signal_pending(current) || current->flags & PF_EXITING;
	struct task_struct *task;

	rcu_read_lock();
	for_each_process(task)
		found |= tsk_is_oom_victim(task) && !(task->exit_state && thread_group_empty(task));
	rcu_read_unlock();
	return found;
}

/* What a task frees may stay on its CPU's lists. */
static unsigned long unused_pages(struct zone *zone)
{
	unsigned long pages = 0;
	int cpu;

	rcu_read_lock();
	if (pt_pagesets_stay(zone)) {
		pages = zone_page_state_snapshot(zone, NR_FREE_PAGES);
		for_each_online_cpu(cpu)
			pages += pt_pageset_read(zone, cpu).count;
	}
	rcu_read_unlock();
	return pages;
}

static u64 now_ms(void)
{
	return ktime_to_ms(ktime_get());
}

bool pt_rescue_admit(struct pt_rescue rescue)
{
	struct zone *zone = rescue.zone;
	unsigned long mark = zone ? unused_pages(zone) + high_wmark_pages(zone) : 0;
	bool kill_came = rescue.retry != PT_RETRY_USELESS && victim_is_exiting();
	unsigned long kills = count_kills();
	bool admitted;

	/* out_of_memory() kills nothing for such a caller. */
	if (current->flags & (PF_MEMALLOC_NOFS | PF_MEMALLOC_NOIO))
		rescue.averted = NULL;

	spin_lock(&rescue_lock);
	admitted = pt_episode_admits(&episode, now_ms(), rescue.retry);
	if (zone) {
		WRITE_ONCE(watched_zone, zone);
		freed_mark = mark;
	}
	if (!awaiting)
		kills_before = kills;
	awaiting = !admitted || kill_came ? NULL : rescue.averted ?: awaiting;
	WRITE_ONCE(unsettled, unsettled || admitted);
	spin_unlock(&rescue_lock);

	if (admitted)
		pt_worker_wake();
	return admitted;
}

static bool look_for_outcome(void)
{
	struct zone *zone = READ_ONCE(watched_zone);
	u64 looked = now_ms();
	unsigned long unused = zone ? unused_pages(zone) : 0;
	unsigned long kills = count_kills();
	void (*averted)(void) = NULL;
	bool freed, waiting;
	s64 since;

	spin_lock(&rescue_lock);
	/* Not positive if a rescue has come since we looked. */
	since = looked - episode.last_ms;
	freed = since > 0 && zone && zone == watched_zone && unused >= freed_mark;
	if (freed)
		episode.rescues = 0;
	if (since > 0 && kills != kills_before)
		awaiting = NULL;
	if (since >= (freed ? AVERTED_IF_FREED_MS : AVERTED_ANYWAY_MS))
		swap(averted, awaiting);
	waiting = awaiting || (episode.rescues && since < PT_EPISODE_MS);
	if (!waiting)
		WRITE_ONCE(watched_zone, NULL);
	WRITE_ONCE(unsettled, waiting);
	spin_unlock(&rescue_lock);

	if (averted)
		averted();
	return waiting;
}

bool pt_rescue_poll(void)
{
	return READ_ONCE(unsettled) && look_for_outcome();
}
