// SPDX-License-Identifier: GPL-2.0-only
/* Which CPUs must be left alone. */
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "compat/shims.h"
#include "core/event.h"
#include "core/isolation.h"

struct declared {
	struct cpumask named;
	struct cpumask partitions;
};

/* Writers hold the lock. Readers test one bit at a time and need none. */
static DEFINE_MUTEX(declared_lock);
static struct declared declared;

static bool isolated_given(const struct cpumask *named, const struct cpumask *partitions, int cpu)
{
	return pt_kernel_isolates(cpu) || cpumask_test_cpu(cpu, named) ||
	       cpumask_test_cpu(cpu, partitions);
}

bool pt_cpu_isolated(int cpu)
{
	return isolated_given(&declared.named, &declared.partitions, cpu);
}

void pt_isolated_cpus(struct cpumask *cpus)
{
	int cpu;

	cpumask_clear(cpus);
	for_each_possible_cpu(cpu)
		if (pt_cpu_isolated(cpu))
			cpumask_set_cpu(cpu, cpus);
}

bool pt_any_cpu_isolated(void)
{
	int cpu;

	for_each_online_cpu(cpu)
		if (pt_cpu_isolated(cpu))
			return true;
	return !PT_SEES_ISOLATION;
}

void pt_partition_cpus(struct cpumask *cpus)
{
	cpumask_copy(cpus, &declared.partitions);
}

int pt_housekeeping_cpu(void)
{
	int here = raw_smp_processor_id();
	int cpu;

	if (pt_cpu_isolated(here))
		for_each_online_cpu(cpu)
			if (!pt_cpu_isolated(cpu))
				return cpu;
	return here;
}

void pt_keep_to_housekeeping(struct task_struct *task, int nid)
{
	static DEFINE_MUTEX(allowed_lock);
	static struct cpumask allowed;

	mutex_lock(&allowed_lock);
	pt_isolated_cpus(&allowed);
	cpumask_andnot(&allowed, cpu_online_mask, &allowed);
	if (nid != NUMA_NO_NODE && cpumask_intersects(&allowed, cpumask_of_node(nid)))
		cpumask_and(&allowed, &allowed, cpumask_of_node(nid));
	if (!cpumask_empty(&allowed) && !cpumask_equal(&allowed, &task->cpus_mask))
		set_cpus_allowed_ptr(task, &allowed);
	mutex_unlock(&allowed_lock);
}

int pt_allow_noise(struct pt_request *req, const struct cpumask *reached)
{
	int cpu;

	if (req->force)
		return 0;
	if (!PT_SEES_ISOLATION)
		return pt_refuse(req, -ECANCELED, "this might interrupt an isolated CPU");
	for_each_cpu_and(cpu, reached, cpu_online_mask)
		if (isolated_given(&declared.named, req->partitions ?: &declared.partitions, cpu))
			return pt_refuse(req, -ECANCELED, "this would interrupt an isolated CPU");
	return 0;
}

static int check_housekeeping_left(struct pt_request *req, const struct declared *next)
{
	int cpu;

	for_each_online_cpu(cpu)
		if (!isolated_given(&next->named, &next->partitions, cpu))
			return 0;
	return pt_refuse(req, -EINVAL, "at least one online CPU must not be isolated");
}

int pt_isolation_set(struct pt_request *req, const char *named, const char *partitions)
{
	struct pt_event event = { .type = PAGETUNE_EVENT_TYPE_ISOLATED, .source = req->source };
	struct declared *next;
	int err = 0;

	if (!named && !partitions)
		return pt_refuse(req, -EINVAL, "no CPU list was given");
	next = kmalloc(sizeof(*next), GFP_KERNEL);
	if (!next)
		return -ENOMEM;

	mutex_lock(&declared_lock);
	*next = declared;
	if (named)
		err = pt_parse_cpus(req, named, &next->named);
	if (!err && partitions)
		err = pt_parse_cpus(req, partitions, &next->partitions);
	if (!err)
		err = check_housekeeping_left(req, next);
	if (!err && !req->dry_run) {
		declared = *next;
		pt_isolated_cpus(&next->named);
		pt_emit_for_cpus(&event, &next->named);
	}
	mutex_unlock(&declared_lock);
	kfree(next);
	return err;
}
