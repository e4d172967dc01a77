// SPDX-License-Identifier: GPL-2.0-only
/* As in Linux 5.11 and RHEL 8: the zone records the limits. */
#include "probe.h"

ZONE_HAS_OLD_PAGESET;
PCP_HAS_NO_LOCK;
HAS_INT(zone, pageset_batch);
HAS_INT(zone, pageset_high);
