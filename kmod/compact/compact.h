/* SPDX-License-Identifier: GPL-2.0-only */
/* Evacuates the blocks that a caller names, and holds them for its socket. */
#ifndef PT_COMPACT_COMPACT_H
#define PT_COMPACT_COMPACT_H

#include "core/feature.h"

/* @upcoming are added to the blocks that will be asked for later. */
struct pt_evacuation {
	u64 pfn;
	const u64 *upcoming;
	unsigned int nr_upcoming;
};

extern struct pt_feature pt_feature_block_map;

int pt_compact_init(void);
void pt_compact_exit(void);

/* A block that is not won is an outcome, not an error. */
int pt_evacuate(struct pt_request *req, const struct pt_evacuation *job,
		enum pagetune_outcome *outcome);

#endif
