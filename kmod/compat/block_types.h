/* SPDX-License-Identifier: GPL-2.0-only */
/* The buddy allocator's free lists, and the types of pageblocks. Callers hold the zones lock. */
#ifndef PT_COMPAT_BLOCK_TYPES_H
#define PT_COMPAT_BLOCK_TYPES_H

#include <linux/mmzone.h>

/* Returns NULL, or why the rest cannot be used. */
const char *pt_block_types_init(void);

/* Whether the zone's shorter lists hold just the pieces that it counts. Takes zone->lock. */
bool pt_free_lists_agree(struct zone *zone);

/* Unmovable, movable or reclaimable, and so not CMA, isolated or highatomic. A hint. */
bool pt_block_has_plain_type(unsigned long pfn);

/* The pages in free pieces of @order or more on the lists of @type. It stops at @enough. */
unsigned long pt_free_pages_of_type(struct zone *zone, int type, unsigned int order,
				    unsigned long enough);

/**
 * pt_block_set_type() - change a block from one plain type to another
 * @zone: holds all of the block
 * @pfn: starts the block
 * @type: a plain one
 *
 * The block's free pieces move to the lists of @type, as when the allocator claims a block.
 * A free piece that is larger than the block changes as a whole.
 *
 * Return: false, with nothing changed, if the block has no plain type.
 */
bool pt_block_set_type(struct zone *zone, unsigned long pfn, int type);

/* Takes back what boost_watermark() has added, and gives how much. It needs no zones lock. */
unsigned long pt_end_watermark_boost(struct zone *zone);

#endif
