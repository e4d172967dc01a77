// SPDX-License-Identifier: GPL-2.0-only
/* As in Linux 6.12: high tunes itself. */
#include "probe.h"

ZONE_HAS_PAGESET;
PCP_HAS_LOCK;
HAS_INT(zone, pageset_batch);
HAS_INT(zone, pageset_high_min);
HAS_INT(zone, pageset_high_max);
HAS_INT(per_cpu_pages, high_min);
HAS_INT(per_cpu_pages, high_max);
