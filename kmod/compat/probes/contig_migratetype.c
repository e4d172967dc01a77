// SPDX-License-Identifier: GPL-2.0-only
/* Needs the export alloc_contig_range */
#include "probe.h"

LACKS_NAME(acr_flags_t);

/* It can be a macro that is valid only inside a function. */
static __maybe_unused int probe(void)
{
	return alloc_contig_range(0, 0, MIGRATE_MOVABLE, GFP_KERNEL);
}
