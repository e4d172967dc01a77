// SPDX-License-Identifier: GPL-2.0-only
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "compat/oom.h"
#include "compat/symbols.h"

/* Only compared. A kernel without CONFIG_MAGIC_SYSRQ has none. */
static void *sysrq_work;

void pt_oom_init(void)
{
	sysrq_work = pt_variable("moom_callback");
}

bool pt_oom_is_manual(void)
{
	struct work_struct *work = current_work();
	void *function;

	/* A work item may be freed while its function runs. */
	return work && sysrq_work &&
	       !copy_from_kernel_nofault(&function, &work->func, sizeof(function)) &&
	       function == sysrq_work;
}
