// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/isolation.h>

static_assert(HK_TYPE_TICK != HK_TYPE_DOMAIN);
