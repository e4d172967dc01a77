// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cgroup.h>
#include <linux/memcontrol.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "compat/addresses.h"
#include "compat/shims.h"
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

#ifdef CONFIG_MEMCG
/* With PSI off, a running task has no psi_flags. */
#ifdef CONFIG_PSI
#define psi_is_on()	(current->psi_flags)
#define in_memstall()	(current->in_memstall)
#else
#define psi_is_on()	false
#define in_memstall()	false
#endif

#ifndef get_current_state
#define get_current_state() READ_ONCE(current->state)
#endif

enum limit { NO_LIMIT, AT_HIGH, AT_MAX };

bool pt_reclaim_is_no_stall(void)
{
	return (current->flags & PF_WQ_WORKER && !current->active_memcg) ||
	       (psi_is_on() && !in_memstall());
}

/* The first that is near, from a counter upwards. */
static enum limit limit_near(struct page_counter *counter)
{
	for (; counter; counter = counter->parent) {
		unsigned long pages = page_counter_read(counter) + CHARGE_SLACK;

		if (pages > READ_ONCE(counter->max))
			return AT_MAX;
		if (pages > READ_ONCE(counter->high))
			return AT_HIGH;
	}
	return NO_LIMIT;
}

bool pt_reclaims_for_high(void)
{
	struct mem_cgroup *memcg;
	enum limit limit;

	rcu_read_lock();
	memcg = current->active_memcg ?: mem_cgroup_from_css(task_css(current, memory_cgrp_id));
	limit = limit_near(&memcg->memory);
	rcu_read_unlock();
	return limit == AT_HIGH;
}

static bool is_called_over_high(void)
{
	unsigned long stack[16];
	int frame, frames = pt_save_stack(stack, ARRAY_SIZE(stack), 0);
	char name[48];

	for (frame = frames - 1; frame >= 0; frame--) {
		pt_symbol_name(stack[frame], name, sizeof(name));
		if (strstr(name, "handle_over_high"))
			return true;
	}
	return false;
}

/* That sleep has no tracepoint. It is schedule_timeout_killable(), whose timer is on the stack. */
bool pt_sleeps_over_high(const struct timer_list *timer)
{
	if (get_current_state() != TASK_KILLABLE || !in_task() || !object_is_on_stack(timer) ||
	    mem_cgroup_disabled())
		return false;
	return psi_is_on() ? in_memstall() && !(current->flags & PF_MEMALLOC) :
			     pt_reclaims_for_high() && is_called_over_high();
}
#else
bool pt_reclaim_is_no_stall(void)
{
	return true;
}

bool pt_reclaims_for_high(void)
{
	return false;
}

bool pt_sleeps_over_high(const struct timer_list *timer)
{
	return false;
}
#endif

static unsigned long sum_of_event(enum vm_event_item item)
{
	unsigned long sum = 0;
#ifdef CONFIG_VM_EVENT_COUNTERS
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(vm_event_states, cpu).event[item]);
#endif
	return sum;
}

unsigned long pt_oom_kills(void)
{
	return sum_of_event(OOM_KILL);
}

unsigned long pt_reserve_throttles(void)
{
	return sum_of_event(PGSCAN_DIRECT_THROTTLE);
}
