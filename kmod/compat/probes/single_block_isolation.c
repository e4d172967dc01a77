// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

/* This helper came a little after isolation of single blocks, which has no sign of its own. */
static_assert(sizeof(pageblock_start_pfn(0UL)) == sizeof(long));
