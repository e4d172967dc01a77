/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_CORE_ISOLATION_H
#define PT_CORE_ISOLATION_H

#include <linux/cpumask.h>

#include "core/request.h"

struct task_struct;

bool pt_cpu_isolated(int cpu);
void pt_isolated_cpus(struct cpumask *cpus);
void pt_partition_cpus(struct cpumask *cpus);
/* Also true where that cannot be seen. */
bool pt_any_cpu_isolated(void);

/* An online CPU that is not isolated, if there is one; else any. */
int pt_housekeeping_cpu(void);

/* To the CPUs of @nid that are not isolated or, if it has none, to those of any node. */
void pt_keep_to_housekeeping(struct task_struct *task, int nid);

/* Refuses to interrupt @reached if one of them is isolated, unless forced. */
int pt_allow_noise(struct pt_request *req, const struct cpumask *reached);

/**
 * pt_isolation_set() - name isolated CPUs that the kernel does not report
 * @req: the caller
 * @named: the administrator's list, or NULL to keep it
 * @partitions: the CPUs of isolated cpuset partitions, or NULL to keep them
 *
 * Return: 0, or a negative error.
 */
int pt_isolation_set(struct pt_request *req, const char *named, const char *partitions);

#endif
