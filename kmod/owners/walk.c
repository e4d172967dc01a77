// SPDX-License-Identifier: GPL-2.0-only
/*
 * Nothing in struct page says that vmalloc holds a page. So the walk marks those pages with their
 * owners first, in one window of memory at a time, and the marks never take more than 2 MiB.
 */
#include <linux/slab.h>

#include "compat/addresses.h"
#include "core/zones.h"
#include "owners/mappings.h"
#include "owners/walk.h"

#define CHUNK_PAGES	2048UL
#define WINDOW_PAGES	(PT_WINDOW_CHUNKS * CHUNK_PAGES)

void pt_walk_destroy(struct pt_walk *walk)
{
	int chunk;

	for (chunk = 0; chunk < PT_WINDOW_CHUNKS; chunk++) {
		kfree(walk->marks[chunk]);
		walk->marks[chunk] = NULL;
	}
}

void pt_walk_start(struct pt_walk *walk, struct pt_owners *owners)
{
	walk->owners = owners;
	walk->stretch = (struct pt_stretch){};
	walk->walked = 0;
	walk->window = ULONG_MAX;
}

static struct pt_owner *owner_of_area(struct pt_owners *owners, const struct pt_vmalloc_area *area)
{
	return pt_caller_is_loaded(area->caller) ?
	       pt_owner(owners, PAGETUNE_OWNER_KIND_VMALLOC, area->caller) :
	       pt_owner(owners, PAGETUNE_OWNER_KIND_STALE_VMALLOC, area->start);
}

/* One area can hold the text of several modules. */
static struct pt_owner *owner_if_module(struct pt_owners *owners, unsigned long address)
{
	unsigned long module = pt_module_at(address, NULL);

	return module ? pt_owner(owners, PAGETUNE_OWNER_KIND_MODULE, module) : NULL;
}

struct pt_owner *pt_owner_of_mapping(struct pt_owners *owners, unsigned long address)
{
	struct pt_vmalloc_area area;

	return owner_if_module(owners, address) ?:
	       pt_vmalloc_area_at(address, &area) ? owner_of_area(owners, &area) : NULL;
}

/* With the area that the last page was in. */
struct marking {
	struct pt_walk *walk;
	enum pt_mapped what;
	struct pt_vmalloc_area area;
	struct pt_owner *owner;
};

static struct pt_owner *owner_to_mark(struct marking *marking, unsigned long address)
{
	struct pt_owners *owners = marking->walk->owners;

	if (!address)
		return pt_owner(owners, PAGETUNE_OWNER_KIND_PAGE_TABLE, 0);
	if (marking->what == PT_MAPPED_MEMMAP)
		return pt_owner(owners, PAGETUNE_OWNER_KIND_MEMMAP, 0);
	if (address < marking->area.start || address >= marking->area.end) {
		marking->area = (struct pt_vmalloc_area){};
		marking->owner = pt_vmalloc_area_at(address, &marking->area) ?
				 owner_of_area(owners, &marking->area) : NULL;
	}
	return owner_if_module(owners, address) ?: marking->owner;
}

static int mark(void *data, unsigned long address, unsigned long pfn, unsigned long pages)
{
	struct marking *marking = data;
	struct pt_walk *walk = marking->walk;
	unsigned long index = pfn - walk->window;

	for (; pages-- && index < WINDOW_PAGES; index++, address += PAGE_SIZE) {
		struct pt_owner *owner = owner_to_mark(marking, address);
		u16 **chunk = &walk->marks[index / CHUNK_PAGES];

		if (!owner)
			break;
		*chunk = *chunk ?: kcalloc(CHUNK_PAGES, sizeof(**chunk), PT_CENSUS_GFP);
		if (!*chunk)
			return -ENOMEM;
		(*chunk)[index % CHUNK_PAGES] = owner->id;
	}
	return 0;
}

static int mark_window(struct pt_walk *walk, enum pt_mapped what)
{
	struct marking marking = { walk, what };

	return pt_visit_mappings(what, mark, &marking);
}

/* The spans of zones can overlap. ULONG_MAX after the last. */
static unsigned long next_spanned(unsigned long pfn)
{
	unsigned long next = ULONG_MAX;
	struct zone *zone;

	pt_for_each_zone(zone) {
		if (zone_end_pfn(zone) > pfn)
			next = min(next, max(pfn, zone->zone_start_pfn));
		if (next == pfn)
			break;
	}
	return next;
}

int pt_walk_next_stretch(struct pt_walk *walk)
{
	struct pt_stretch *stretch = &walk->stretch;
	unsigned long pfn = stretch->end;

	cond_resched();
	if (!pfn_to_online_page(pfn))
		pfn = next_spanned(pfn);
	if (pfn == ULONG_MAX)
		return 0;
	stretch->pfn = ALIGN_DOWN(pfn, MAX_ORDER_NR_PAGES);
	stretch->end = stretch->pfn + MAX_ORDER_NR_PAGES;
	stretch->online_end = 0;
	walk->walked += MAX_ORDER_NR_PAGES;
	if (walk->window == ALIGN_DOWN(pfn, WINDOW_PAGES) ||
	    (!pfn_to_online_page(pfn) && !pfn_to_online_page(stretch->end - 1)))
		return 1;
	pt_walk_destroy(walk);
	walk->window = ALIGN_DOWN(pfn, WINDOW_PAGES);
	return mark_window(walk, PT_MAPPED_VMALLOC) ?: mark_window(walk, PT_MAPPED_MEMMAP) ?: 1;
}

struct pt_owner *pt_walk_next_piece(struct pt_walk *walk, struct pt_piece *piece)
{
	unsigned long index;
	const u16 *chunk;

	if (!pt_next_kernel_piece(&walk->stretch, piece))
		return NULL;
	index = piece->pfn - walk->window;
	chunk = pt_needs_search(piece->kind) && index < WINDOW_PAGES ?
		walk->marks[index / CHUNK_PAGES] : NULL;
	if (chunk && chunk[index % CHUNK_PAGES])
		return pt_owner_by_id(walk->owners, chunk[index % CHUNK_PAGES]);
	return pt_owner(walk->owners, piece->kind, piece->key);
}

unsigned int pt_walk_percent(const struct pt_walk *walk)
{
	unsigned long spanned = 1;
	struct zone *zone;

	pt_for_each_zone(zone)
		spanned += zone->spanned_pages;
	return min(walk->walked * 100 / spanned, 100UL);
}
