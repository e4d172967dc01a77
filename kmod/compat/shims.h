/* SPDX-License-Identifier: GPL-2.0-only */
/* Exported interfaces whose spelling differs between kernels. */
#ifndef PT_COMPAT_SHIMS_H
#define PT_COMPAT_SHIMS_H

#include <linux/kobject.h>
#include <linux/sched/isolation.h>
#include <linux/stacktrace.h>

#include "probes.h"

#define PT_SEES_ISOLATION (__is_defined(PT_HAVE_HK_TYPE) || __is_defined(PT_HAVE_HK_FLAG))

#ifdef PT_HAVE_HK_FLAG
#define HK_TYPE_DOMAIN	HK_FLAG_DOMAIN
#define HK_TYPE_TICK	HK_FLAG_TICK
#endif

/* Tracing selects CONFIG_STACKTRACE, so without it nothing gets there. */
#ifdef CONFIG_STACKTRACE
#define pt_save_stack		stack_trace_save
#else
#define pt_save_stack(...)	0
#endif

/* isolcpus, nohz_full and, where modules can see them, cpuset partitions. */
static inline bool pt_kernel_isolates(int cpu)
{
	bool housekeeping = true;

#if PT_SEES_ISOLATION
	rcu_read_lock();
	housekeeping = housekeeping_cpu(cpu, HK_TYPE_DOMAIN) && housekeeping_cpu(cpu, HK_TYPE_TICK);
	rcu_read_unlock();
#endif
	return !housekeeping;
}

/* nohz_full, which is set at boot. Only such a CPU reports its returns to user space. */
static inline bool pt_cpu_tickless(int cpu)
{
	bool ticks = true;

#if PT_SEES_ISOLATION
	rcu_read_lock();
	ticks = housekeeping_cpu(cpu, HK_TYPE_TICK);
	rcu_read_unlock();
#endif
	return !ticks;
}

/* mm_kobj is not exported, but its folder knows it. It is never removed. */
static inline struct kobject *pt_mm_kobj(void)
{
	struct kernfs_node *folder = sysfs_get_dirent(kernel_kobj->sd, "mm");
	struct kobject *kobj = folder ? folder->priv : NULL;

	sysfs_put(folder);
	return kobj;
}

#endif
