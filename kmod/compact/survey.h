/* SPDX-License-Identifier: GPL-2.0-only */
/* What one pageblock holds. Nothing is locked, so every answer is a hint. */
#ifndef PT_COMPACT_SURVEY_H
#define PT_COMPACT_SURVEY_H

#include <linux/mmzone.h>
#include <uapi/linux/pagetune.h>

struct pt_block {
	enum pagetune_block_kind kind;
	u32 free;
	u32 movable;
	/* Those of the movable pages that are clean page cache. */
	u32 cache;
	/* Slabs, page tables and all else that the kernel has allocated. */
	u32 kernel;
};

/* @pfn starts a block. Needs the zones lock. */
struct pt_block pt_survey_block(struct zone *zone, unsigned long pfn);

#endif
