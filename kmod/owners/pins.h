/* SPDX-License-Identifier: GPL-2.0-only */
/* Which owners have pages in which pageblock, for one step of a census. */
#ifndef PT_OWNERS_PINS_H
#define PT_OWNERS_PINS_H

#include "owners/table.h"

#define PT_MAX_PINS	2048

/* As in the netlink spec's pin-records. */
struct pt_pin {
	u16 block;
	u16 owner;
	u16 pages;
};

/* Blocks count from @pfn. The last block's records start at @last_block. */
struct pt_pins {
	unsigned long pfn;
	unsigned int count;
	unsigned int last_block;
	struct pt_pin records[PT_MAX_PINS];
};

static inline void pt_pins_clear(struct pt_pins *pins)
{
	pins->count = 0;
	pins->last_block = 0;
}

/* Whether the stretch that starts at @pfn is sure to fit. */
bool pt_pins_have_room(const struct pt_pins *pins, unsigned long pfn);

/* In the order of memory. */
void pt_pins_add(struct pt_pins *pins, const struct pt_piece *piece, const struct pt_owner *owner);

#endif
