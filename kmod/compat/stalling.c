// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cgroup.h>
#include <linux/memcontrol.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <linux/vmstat.h>

#include "compat/stalling.h"

/* A charge fails this many pages under the limit, and so does the test for memory.high. */
#define CHARGE_SLACK	64

#ifdef CONFIG_CGROUPS
/* Version 1 can rename a cgroup, and free the old name while we read it. */
static size_t copy_name(struct cgroup *cgroup, char *to, size_t room)
{
	const char *name = (__force const char *)READ_ONCE(cgroup->kn->name);
	size_t length = 0;

	while (length < room && !copy_from_kernel_nofault(to + length, name + length, 1) &&
	       to[length])
		length++;
	return length;
}

/* Builds from the end of @path. A first name that is too long is cut, and a later one left out. */
static void copy_path(struct cgroup *cgroup, char *path, size_t size)
{
	size_t start = size - 1;

	path[start] = '\0';
	for (; cgroup_parent(cgroup) && start > 1; cgroup = cgroup_parent(cgroup)) {
		size_t length = copy_name(cgroup, path, start - 1);

		if (length == start - 1 && start != size - 1)
			break;
		start -= length;
		memmove(path + start, path, length);
		path[--start] = '/';
	}
	/* A path that lacks its first names lacks the slash too. */
	start += cgroup_parent(cgroup) && start < size - 1;
	memmove(path, path + start, size - start);
}

u64 pt_own_cgroup(char *path, size_t size)
{
	struct cgroup *cgroup;
	u64 id;

	rcu_read_lock();
	cgroup = task_dfl_cgroup(current);
#ifdef CONFIG_MEMCG
	if (!cgroup_parent(cgroup) && !mem_cgroup_disabled())
		cgroup = task_css(current, memory_cgrp_id)->cgroup;
#endif
	id = cgroup_parent(cgroup) ? cgroup_id(cgroup) : 0;
	if (path)
		copy_path(cgroup, path, size);
	rcu_read_unlock();
	return id;
}
#else
u64 pt_own_cgroup(char *path, size_t size)
{
	if (path)
		*path = '\0';
	return 0;
}
#endif

/* With PSI off, a running task has no psi_flags. */
bool pt_reclaims_by_choice(void)
{
#ifdef CONFIG_PSI
	return current->psi_flags && !current->in_memstall;
#else
	return false;
#endif
}

#ifdef CONFIG_MEMCG
enum { NEAR_HIGH = 1, NEAR_MAX = 2 };

/* Of a counter and all above it. */
static int limits_near(struct page_counter *counter)
{
	int near = 0;

	for (; counter; counter = counter->parent) {
		unsigned long pages = page_counter_read(counter) + CHARGE_SLACK;

		near |= (pages > READ_ONCE(counter->high) ? NEAR_HIGH : 0) |
			(pages > READ_ONCE(counter->max) ? NEAR_MAX : 0);
	}
	return near;
}

static int own_limits_near(bool with_swap)
{
	struct mem_cgroup *memcg;
	int near;

	if (mem_cgroup_disabled())
		return 0;
	rcu_read_lock();
	memcg = mem_cgroup_from_css(task_css(current, memory_cgrp_id));
	near = limits_near(&memcg->memory) | (with_swap ? limits_near(&memcg->swap) : 0);
	rcu_read_unlock();
	return near;
}

bool pt_reclaims_for_high(void)
{
	return own_limits_near(false) == NEAR_HIGH;
}

#ifndef get_current_state
#define get_current_state() READ_ONCE(current->state)
#endif

/* That sleep has no tracepoint. It is schedule_timeout_killable(), whose timer is on the stack. */
bool pt_sleeps_over_high(const struct timer_list *timer)
{
	return get_current_state() == TASK_KILLABLE && in_task() && object_is_on_stack(timer) &&
	       !pt_reclaims_by_choice() && own_limits_near(true) & NEAR_HIGH;
}
#else
bool pt_reclaims_for_high(void)
{
	return false;
}

bool pt_sleeps_over_high(const struct timer_list *timer)
{
	return false;
}
#endif

unsigned long pt_oom_kills(void)
{
	unsigned long kills = 0;
#ifdef CONFIG_VM_EVENT_COUNTERS
	int cpu;

	for_each_possible_cpu(cpu)
		kills += READ_ONCE(per_cpu(vm_event_states, cpu).event[OOM_KILL]);
#endif
	return kills;
}
