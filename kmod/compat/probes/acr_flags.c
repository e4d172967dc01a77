// SPDX-License-Identifier: GPL-2.0-only
/* Needs the export alloc_contig_range */
#include "probe.h"

static_assert(sizeof(ACR_FLAGS_NONE) == sizeof(acr_flags_t));
