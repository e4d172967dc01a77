// SPDX-License-Identifier: GPL-2.0-only
/* Either the helper that came a little later, or the argument that came with it. */
#include <linux/mm.h>
#include <linux/page-isolation.h>

#include "probe.h"

#ifndef pageblock_start_pfn
static_assert(__same_type(start_isolate_page_range,
			  int (unsigned long, unsigned long, int, int, gfp_t)));
#endif
