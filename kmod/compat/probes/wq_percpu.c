// SPDX-License-Identifier: GPL-2.0-only
#include <linux/workqueue.h>

static_assert(WQ_PERCPU != WQ_UNBOUND);
