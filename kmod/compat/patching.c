// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/sched.h>

#include "compat/patching.h"

#ifdef CONFIG_DYNAMIC_FTRACE
/* An empty filter holds no memory and, unlike a freed one, can be set again. */
static void drop_filter(struct ftrace_ops *ops)
{
	ftrace_set_filter(ops, NULL, 0, 1);
}

int pt_patch_attach(struct ftrace_ops *ops, const char *function)
{
	char name[48];
	int err;

	/* The kernel writes to it. */
	if (strscpy(name, function, sizeof(name)) < 0)
		return -EINVAL;
	err = ftrace_set_filter(ops, name, strlen(name), 1) ?: register_ftrace_function(ops);
	if (err)
		drop_filter(ops);
	return err;
}

/* After a fault of its own ftrace unpatches nothing, and would go on calling us. */
static void stay_loaded(void)
{
	pr_err("ftrace cannot detach the hook; the module must stay until the next boot\n");
	while (!try_module_get(THIS_MODULE))
		schedule_timeout_idle(MAX_SCHEDULE_TIMEOUT);
}

void pt_patch_detach(struct ftrace_ops *ops)
{
	if (unregister_ftrace_function(ops))
		stay_loaded();
	drop_filter(ops);
}
#endif
