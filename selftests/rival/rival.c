// SPDX-License-Identifier: GPL-2.0-only
/* Claims the kernel's clearing function as a live patch would, and changes nothing. */
#include <linux/ftrace.h>
#include <linux/module.h>

static void ignore(void)
{
}

static struct ftrace_ops ops = {
	.func = (void *)ignore,
	.flags = FTRACE_OPS_FL_SAVE_REGS | FTRACE_OPS_FL_IPMODIFY,
};

static int __init rival_init(void)
{
	char new_name[] = "folio_zero_user", old_name[] = "clear_huge_page";

	if (ftrace_set_filter(&ops, new_name, strlen(new_name), 1) &&
	    ftrace_set_filter(&ops, old_name, strlen(old_name), 1))
		return -ENOENT;
	return register_ftrace_function(&ops);
}

static void __exit rival_exit(void)
{
	unregister_ftrace_function(&ops);
	ftrace_set_filter(&ops, NULL, 0, 1);
}

module_init(rival_init);
module_exit(rival_exit);
MODULE_DESCRIPTION("A rival owner of the clearing function, for pagetune's tests");
MODULE_LICENSE("GPL");
