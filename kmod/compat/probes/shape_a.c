// SPDX-License-Identifier: GPL-2.0-only
/* As in Linux 5.10: only the pagesets know their limits. */
#include "probe.h"

ZONE_HAS_OLD_PAGESET;
PCP_HAS_NO_LOCK;
LACKS_MEMBER(zone, pageset_batch);
