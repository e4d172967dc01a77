// SPDX-License-Identifier: GPL-2.0-only
#include "compat/blocks.h"
#include "owners/pins.h"

#define MAX_PER_BLOCK	32

bool pt_pins_have_room(const struct pt_pins *pins, unsigned long pfn)
{
	return !pins->count ||
	       (pins->count + MAX_PER_BLOCK * (MAX_ORDER_NR_PAGES >> PT_BLOCK_ORDER) <=
		PT_MAX_PINS &&
		(pfn + MAX_ORDER_NR_PAGES - pins->pfn) >> PT_BLOCK_ORDER <= U16_MAX);
}

static void add_to_block(struct pt_pins *pins, unsigned long pfn, u16 owner, u16 pages)
{
	struct pt_pin *pin, *end = &pins->records[pins->count];
	u16 block;

	if (!pins->count)
		pins->pfn = ALIGN_DOWN(pfn, PT_BLOCK_PAGES);
	block = (pfn - pins->pfn) >> PT_BLOCK_ORDER;
	if (pins->count && end[-1].block != block)
		pins->last_block = pins->count;
	for (pin = &pins->records[pins->last_block]; pin < end; pin++) {
		if (pin->owner == owner || !pin->owner) {
			pin->pages += pages;
			return;
		}
	}
	if (pins->count == PT_MAX_PINS)
		return;
	/* The last record that a block may have is for all further owners. */
	pins->count++;
	*end = (struct pt_pin){
		block, pins->count - pins->last_block < MAX_PER_BLOCK ? owner : 0, pages
	};
}

void pt_pins_add(struct pt_pins *pins, const struct pt_piece *piece, const struct pt_owner *owner)
{
	unsigned long pfn;

	for (pfn = piece->pfn; pfn < piece->pfn + piece->pages; pfn += PT_BLOCK_PAGES)
		add_to_block(pins, pfn, owner->id, min(piece->pages, PT_BLOCK_PAGES));
}
