// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mmzone.h>

static_assert(sizeof_field(struct per_cpu_pages, high_max) == sizeof(int));
