// SPDX-License-Identifier: GPL-2.0-only
#include <linux/workqueue.h>

#include "probe.h"

LACKS_NAME(WQ_PERCPU);
