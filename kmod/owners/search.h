/* SPDX-License-Identifier: GPL-2.0-only */
/* The search for who holds nameless pages, in steps. It follows a census. */
#ifndef PT_OWNERS_SEARCH_H
#define PT_OWNERS_SEARCH_H

#include "owners/walk.h"

struct pt_search;

/* One page in @period stands for the rest. @scanned is in bytes, over all passes so far. */
struct pt_search_progress {
	u32 pass;
	u32 period;
	u64 scanned;
};

/* Both need the zones lock. The search takes over @walk, which has reached its end. */
struct pt_search *pt_search_create(struct pt_walk *walk);
/* Returns 1 while there is more to do, then 0; or a negative error, which is final. */
int pt_search_step(struct pt_search *search);

struct pt_search_progress pt_search_progress(const struct pt_search *search);

/* Takes NULL too. */
void pt_search_destroy(struct pt_search *search);

#endif
