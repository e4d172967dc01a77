/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A walk through all memory that gives each of the kernel's allocations with its owner. It needs
 * the zones lock, which may be dropped between stretches.
 */
#ifndef PT_OWNERS_WALK_H
#define PT_OWNERS_WALK_H

#include "owners/table.h"

#define PT_WINDOW_CHUNKS	512

/**
 * struct pt_walk - where a walk has got to
 * @owners: is added to
 * @stretch: the present one
 * @walked: the pages of the stretches so far
 * @window: the first page that @marks is for, or ULONG_MAX
 * @marks: private
 */
struct pt_walk {
	struct pt_owners *owners;
	struct pt_stretch stretch;
	unsigned long walked;
	unsigned long window;
	u16 *marks[PT_WINDOW_CHUNKS];
};

/* The first time, on zeroed memory. */
void pt_walk_start(struct pt_walk *walk, struct pt_owners *owners);
void pt_walk_destroy(struct pt_walk *walk);

/* Returns 1, or 0 after the last stretch, or a negative error. */
int pt_walk_next_stretch(struct pt_walk *walk);

/* NULL at the end of the stretch. */
struct pt_owner *pt_walk_next_piece(struct pt_walk *walk, struct pt_piece *piece);

unsigned int pt_walk_percent(const struct pt_walk *walk);

/* Of an address in a module or a vmalloc area. NULL for all others. */
struct pt_owner *pt_owner_of_mapping(struct pt_owners *owners, unsigned long address);

#endif
