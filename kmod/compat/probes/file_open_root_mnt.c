// SPDX-License-Identifier: GPL-2.0-only
#include <linux/fs.h>

static_assert(sizeof(file_open_root_mnt(NULL, "", 0, 0)) == sizeof(void *));
