// SPDX-License-Identifier: GPL-2.0-only
/* As in Linux 5.15: high follows the watermarks. */
#include "probe.h"

ZONE_HAS_PAGESET;
PCP_HAS_NO_LOCK;
HAS_INT(zone, pageset_batch);
HAS_INT(zone, pageset_high);
