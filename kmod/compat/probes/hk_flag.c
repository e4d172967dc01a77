// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sched/isolation.h>

#include "probe.h"

static_assert(HK_FLAG_TICK != HK_FLAG_DOMAIN);
LACKS_NAME(HK_TYPE_DOMAIN);
