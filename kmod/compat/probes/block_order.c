// SPDX-License-Identifier: GPL-2.0-only
/* Where it is a variable, it is not exported. */
#include "probe.h"

static_assert(pageblock_order > 0);
