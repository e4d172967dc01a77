/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The pages that a compaction keeps from the allocator: blocks that it has won,
 * and the free pages of blocks that it has yet to try. Were those left free,
 * pages would move into them and have to move again. The caller serializes.
 */
#ifndef PT_COMPACT_HOLDINGS_H
#define PT_COMPACT_HOLDINGS_H

#include <linux/mmzone.h>

#include "core/request.h"

int pt_holdings_init(void);
void pt_holdings_exit(void);

/* These three may be called at any time. The last frees one zone's pages, and counts them. */
unsigned long pt_holdings_pages(struct zone *zone);
bool pt_holdings_has(unsigned long pfn);
unsigned long pt_holdings_yield(struct zone *zone);

/* Whether one more block can be taken without making the zone short. */
bool pt_zone_can_give_block(struct zone *zone);

int pt_holdings_plan(unsigned long pfn);

/* Takes planned blocks' free pages until the next @pages of @zone come from elsewhere. */
int pt_holdings_fence(struct pt_request *req, struct zone *zone, unsigned long pages);

/* Frees a planned block's fenced pages, so that it can be taken. Needs pt_holdings_plan(). */
void pt_holdings_open(unsigned long pfn);

/* Ends the plan for a block. If it was @won its pages are now ours. */
void pt_holdings_settle(unsigned long pfn, bool won);

bool pt_holdings_won(unsigned long pfn);

/* Gives everything back, and returns how many blocks had been won. */
u64 pt_holdings_free(void);

#endif
