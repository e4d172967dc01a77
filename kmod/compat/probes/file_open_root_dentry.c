// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fs.h>

#include "probe.h"

static_assert(__same_type(file_open_root, struct file *(struct dentry *, struct vfsmount *,
							const char *, int, umode_t)));
