// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "compat/addresses.h"
#include "core/zones.h"
#include "owners/walk.h"
#include "owners/wanted.h"

#define BUCKET_BITS	12

int pt_wanted_create(struct pt_wanted_set *set, struct pt_owners *owners)
{
	unsigned long first = ULONG_MAX, end = 0;
	struct zone *zone;

	pt_for_each_zone(zone) {
		first = min(first, zone->zone_start_pfn);
		end = max(end, zone_end_pfn(zone));
	}
	set->owners = owners;
	set->memmap = (struct pt_memmap){ first, (end - first) * sizeof(struct page) };
	set->by_start = kcalloc(BIT(BUCKET_BITS), sizeof(*set->by_start), PT_CENSUS_GFP);
	return set->by_start ? 0 : -ENOMEM;
}

void pt_wanted_destroy(struct pt_wanted_set *set)
{
	while (set->first) {
		struct pt_wanted *wanted = set->first;

		set->first = wanted->next;
		kfree(wanted);
		cond_resched();
	}
	kfree(set->by_start);
}

struct pt_wanted *pt_wanted_add(struct pt_wanted_set *set, struct pt_object object, u8 pass)
{
	struct pt_wanted *wanted = kzalloc(sizeof(*wanted), PT_CENSUS_GFP);

	if (!wanted)
		return NULL;
	wanted->object = object;
	wanted->pass = pass;
	hlist_add_head(&wanted->link, &set->by_start[hash_long(object.start, BUCKET_BITS)]);
	*(set->last ? &set->last->next : &set->first) = wanted;
	set->last = wanted;
	return wanted;
}

struct pt_wanted *pt_wanted_find(struct pt_wanted_set *set, unsigned long hidden_start)
{
	struct pt_wanted *wanted;

	hlist_for_each_entry(wanted, &set->by_start[hash_long(hidden_start, BUCKET_BITS)], link)
		if (wanted->object.start == hidden_start)
			return wanted;
	return NULL;
}

struct pt_object pt_object_in(const struct pt_piece *piece, struct pt_owner *owner,
			      unsigned long address)
{
	unsigned long start = pt_piece_address(piece);

	/* The key of such an area is its start. */
	if (owner->kind == PAGETUNE_OWNER_KIND_STALE_VMALLOC)
		return (struct pt_object){ owner->key, owner };
	if (owner->slab.size)
		start = address - (address - start) % owner->slab.size + owner->slab.padding;
	return (struct pt_object){ pt_hide(start), owner };
}

struct pt_object pt_object_at(struct pt_wanted_set *set, unsigned long address)
{
	struct page *described = pt_memmap_page(&set->memmap, address);
	struct page *page = described ?: pt_direct_map_page(address);
	struct pt_object object = { pt_hide(address) };
	struct pt_piece piece;

	if (page) {
		piece = pt_piece_around(page);
		if (piece.kind == PAGETUNE_OWNER_KIND_SLAB && described)
			return object;
		if (piece.kind != PAGETUNE_OWNER_KIND_RESERVED)
			return pt_object_in(&piece, pt_owner(set->owners, piece.kind, piece.key),
					    address);
	}
	if (page || pt_in_kernel_image(address)) {
		object.owner = pt_owner(set->owners, PAGETUNE_OWNER_KIND_KERNEL_DATA, 0);
	} else {
		object.owner = pt_owner_of_mapping(set->owners, address);
		if (object.owner && object.owner->kind == PAGETUNE_OWNER_KIND_STALE_VMALLOC)
			object.start = object.owner->key;
	}
	return object;
}
