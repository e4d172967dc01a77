/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_PCP_DRAIN_H
#define PT_PCP_DRAIN_H

#include "core/selection.h"

/* These two need no lock, and allocate nothing. */
u32 pt_list_length(struct zone *zone, int cpu);

/* Frees a list down to @keep pages and adds them to @freed. Only a @req stops it early. */
int pt_drain_pageset(struct pt_request *req, struct zone *zone, int cpu, u32 keep, u64 *freed);

/* Empties the chosen lists. A dry run counts what they hold. */
int pt_drain(struct pt_request *req, const struct pt_selector *target, u64 *freed);

#endif
