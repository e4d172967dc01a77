// SPDX-License-Identifier: GPL-2.0-only
/* As in Linux 6.1: each pageset has a lock. */
#include "probe.h"

ZONE_HAS_PAGESET;
PCP_HAS_LOCK;
HAS_INT(zone, pageset_batch);
HAS_INT(zone, pageset_high);
LACKS_MEMBER(per_cpu_pages, high_max);
