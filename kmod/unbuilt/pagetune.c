// SPDX-License-Identifier: GPL-2.0-only
/* What DKMS installs for a kernel that the real module cannot be built for. */
#include <linux/module.h>

static int __init refuse(void)
{
	pr_err("pagetune: it could not be built for this kernel; see make.log under /var/lib/dkms/pagetune\n");
	return -EOPNOTSUPP;
}

module_init(refuse);

MODULE_DESCRIPTION("Says that pagetune could not be built for this kernel");
MODULE_LICENSE("GPL");
