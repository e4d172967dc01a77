/* SPDX-License-Identifier: GPL-2.0-only */
/* What a range of gigantic size holds. Nothing is locked, so every answer is a hint. */
#ifndef PT_POOL_RANGES_H
#define PT_POOL_RANGES_H

#include <linux/mmzone.h>

#include "core/feature.h"
#include "pool/rules.h"

#define PT_MAX_RANGE_ORDER	20

struct pt_slab_count {
	unsigned long cache;
	char name[32];
	u32 pages;
};

/* @pages is by enum pagetune_page_use, less one. Unused @pins and @slabs are zero. */
struct pt_range {
	struct zone *zone;
	unsigned long pfn;
	u64 pages[PT_PAGE_USES];
	unsigned long pins[8];
	struct pt_slab_count slabs[4];
};

extern struct pt_feature pt_feature_range_map;

int pt_ranges_init(void);

/* Refuses an order that the page allocator could serve, or that no page has. */
int pt_check_range_order(struct pt_request *req, u32 order);

/* Needs the zones lock. */
void pt_survey_range(struct zone *zone, unsigned long pfn, u32 order, struct pt_range *range);

#endif
