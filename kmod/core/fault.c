// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/sched.h>

#include "core/fault.h"

static unsigned int fail_step;
module_param(fail_step, uint, 0444);
MODULE_PARM_DESC(fail_step, "for testing: fail this step of loading, counted from 1");

static unsigned int steps;
module_param(steps, uint, 0444);
MODULE_PARM_DESC(steps, "for testing: how many steps loading took");

int pt_load_fault(void)
{
	/* The module's thread shares code with loading, and must not count. */
	if (THIS_MODULE->state != MODULE_STATE_COMING || current->flags & PF_KTHREAD)
		return 0;
	return ++steps == fail_step ? -ECANCELED : 0;
}
