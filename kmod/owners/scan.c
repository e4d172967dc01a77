// SPDX-License-Identifier: GPL-2.0-only
/* Freed objects and unwritten pages are full of stale pointers, so each pointer gets a score. */
#include <linux/bitmap.h>

#include "compat/addresses.h"
#include "owners/scan.h"

/* A pointer further into an allocation comes with one to its start. */
#define FILTERED_PAGES	8
#define TABLE_HITS	64

enum rank {
	RANK_LOOKS_FREE = 1,
	/* On a stack, or in this module, which points at much that is not its own. */
	RANK_BORROWED,
	/* It is wanted itself, and most likely points back at its parent. */
	RANK_WANTED,
	RANK_STATIC,
	RANK_PAGES,
	RANK_GENERIC,
	RANK_NAMED,
	RANK_MODULE = RANK_NAMED + 2,
	/* Added for a pointer to an object's start. */
	RANK_EXACT = RANK_MODULE,
	/* From its neighbour on a list. One wrong pointer would take the rest of the list along. */
	RANK_LISTED = RANK_EXACT + RANK_NAMED + 1,
};

/* Not allocated: kvfree() of that much could flush the TLB of every CPU. */
static DECLARE_BITMAP(filter, PT_FILTER_BITS);

void pt_scan_start(struct pt_scan *scan, struct pt_wanted_set *set, u8 pass)
{
	struct pt_wanted *wanted;

	scan->set = set;
	scan->pass = pass;
	bitmap_zero(filter, PT_FILTER_BITS);
	for (wanted = set->first; wanted; wanted = wanted->next) {
		unsigned long start = pt_unhide(wanted->object.start), size = 1, address;
		struct page *page = wanted->pass == pass ? pt_direct_map_page(start) : NULL;

		cond_resched();
		if (wanted->pass != pass)
			continue;
		if (page)
			size = wanted->object.owner->slab.size ?:
			       pt_piece_around(page).pages * PAGE_SIZE;
		size = min(size, FILTERED_PAGES * PAGE_SIZE);
		for (address = start & PAGE_MASK; address < start + size; address += PAGE_SIZE)
			__set_bit(pt_filter_bit(address), filter);
	}
}

bool pt_is_generic(const struct pt_owner *owner)
{
	return pt_needs_search(owner->kind) ||
	       (owner->kind == PAGETUNE_OWNER_KIND_SLAB && strstr(owner->name, "kmalloc-"));
}

/* With CONFIG_VMAP_STACK. Which of these is the caller depends on what was inlined. */
static bool is_stack(const struct pt_owner *owner)
{
	static const char * const callers[] = {
		"copy_process", "dup_task_struct", "alloc_thread_stack_node", "kernel_clone",
	};
	int i;

	for (i = 0; owner->kind == PAGETUNE_OWNER_KIND_VMALLOC && i < ARRAY_SIZE(callers); i++)
		if (str_has_prefix(owner->name, callers[i]))
			return true;
	return false;
}

/* In the first pass, what counts most is how many pages one place holds. */
static enum rank rank_of(const struct pt_scan *scan, const struct pt_owner *owner)
{
	if (is_stack(owner) || !strcmp(owner->module, KBUILD_MODNAME))
		return RANK_BORROWED;
	if (*owner->module)
		return RANK_MODULE;
	if (owner->kind > PAGETUNE_OWNER_KIND_NAMELESS)
		return RANK_STATIC;
	if (scan->pass == 1 || !pt_is_generic(owner))
		return RANK_NAMED;
	return owner->kind == PAGETUNE_OWNER_KIND_SLAB ? RANK_GENERIC : RANK_PAGES;
}

/* vmalloc's own records point at every area. */
static bool is_record_of_area(struct pt_wanted_set *set, const struct pt_wanted *wanted,
			      struct pt_object referrer)
{
	struct pt_vmalloc_area area;

	return wanted->object.owner->kind == PAGETUNE_OWNER_KIND_STALE_VMALLOC &&
	       pt_vmalloc_area_at(pt_unhide(wanted->object.start), &area) &&
	       (referrer.start == pt_hide(area.descriptor) ||
		referrer.owner == pt_object_at(set, area.node).owner);
}

static bool is_list_link(unsigned long place, unsigned long target)
{
	return pt_peek_member(target, struct list_head, prev) == place ||
	       pt_peek_member(target, struct list_head, next) == place - sizeof(void *);
}

/* A place in memory, and how many wanted objects its neighbourhood points at. */
struct source {
	struct pt_object object;
	unsigned long place;
	enum rank rank;
	unsigned int hits;
};

/* Entries have one owner, and their list_head in one place. A list's head hardly ever has. */
static bool is_neighbour(const struct pt_wanted *wanted, unsigned long target, struct source from)
{
	return from.object.owner == wanted->object.owner &&
	       from.place - pt_unhide(from.object.start) -
	       (target - pt_unhide(wanted->object.start)) < sizeof(struct list_head);
}

static void consider(struct pt_scan *scan, struct pt_wanted *wanted, unsigned long target,
		     struct source from)
{
	struct pt_wanted_set *set = scan->set;
	struct page *page = pt_memmap_page(&set->memmap, target);
	struct pt_owner *owner = from.object.owner;
	bool is_link = !page && is_list_link(from.place, target);
	bool looks_free = owner->slab.size &&
			  pt_slab_object_looks_free(&owner->slab, pt_unhide(from.object.start));
	unsigned long start = page ? (unsigned long)page_address(page) : target;
	u16 score;

	if (from.object.start == wanted->object.start ||
	    is_record_of_area(set, wanted, from.object))
		return;
	if (page && pt_is_pipe_buffer(from.place)) {
		from.object.owner = pt_owner(set->owners, PAGETUNE_OWNER_KIND_PIPE, 0);
		from.rank = RANK_MODULE;
		looks_free = false;
	} else if (looks_free) {
		from.rank = RANK_LOOKS_FREE;
	} else if (scan->pass > 1 && pt_wanted_find(set, from.object.start)) {
		from.rank = RANK_WANTED;
	}
	if (is_link && !looks_free && is_neighbour(wanted, target, from))
		from.rank = RANK_LISTED;
	else if (!is_link && from.rank >= RANK_STATIC && pt_hide(start) == wanted->object.start)
		from.rank += RANK_EXACT;
	score = from.rank << 11 | from.hits << 1 | (owner->kind == PAGETUNE_OWNER_KIND_SLAB);
	if (score <= wanted->score)
		return;
	if (owner->slab.size && pt_slab_object_is_free(&owner->slab, pt_unhide(from.object.start)))
		return;
	wanted->score = score;
	wanted->referrer = from.object;
	wanted->referrer_looks_free = looks_free;
	wanted->list = is_link ? pt_hide(target) : 0;
}

/*
 * With a constructor, an object that has never been used cannot be told from one in use, and it
 * keeps what its page held before. But of such caches, only the XArray's holds tables.
 */
static bool is_stale_table(const struct pt_owner *owner, unsigned int hits)
{
	/* slub_debug moves the link out of every object, and adds padding. */
	return hits > TABLE_HITS && owner->slab.size && !owner->slab.padding &&
	       owner->slab.free_pointer >= owner->slab.object_size &&
	       !pt_is_generic(owner) && strcmp(owner->name, "radix_tree_node");
}

/* @piece is NULL for static data. */
static void scan_unit(struct pt_scan *scan, unsigned long start, const struct pt_piece *piece,
		      struct pt_owner *owner)
{
	struct pt_pointers *found = &scan->found;
	unsigned int count = pt_find_pointers(start, &scan->set->memmap, filter, found), i;
	struct source from = {};

	scan->scanned++;
	for (i = 0; i < count; i++) {
		struct pt_object target = pt_object_at(scan->set, pt_unhide(found->words[i]));
		struct pt_wanted *wanted = pt_wanted_find(scan->set, target.start);

		scan->hits[i] = wanted && wanted->pass == scan->pass ? wanted : NULL;
		from.hits += !!scan->hits[i];
	}
	/* kmemleak has a record of every object. */
	if (!from.hits || !strcmp(owner->name, "kmemleak_object") ||
	    is_stale_table(owner, from.hits))
		return;
	from.rank = rank_of(scan, owner);
	for (i = 0; i < count; i++) {
		if (!scan->hits[i])
			continue;
		from.place = start + found->places[i] * sizeof(unsigned long);
		from.object = piece ? pt_object_in(piece, owner, from.place) :
				      (struct pt_object){ pt_hide(from.place), owner };
		consider(scan, scan->hits[i], pt_unhide(found->words[i]), from);
	}
}

/* Those left out hold no pointers, or only those of lists, or what came over the wire. */
void pt_scan_piece(struct pt_scan *scan, const struct pt_piece *piece, struct pt_owner *owner)
{
	unsigned long start = pt_piece_address(piece), offset;

	if (owner->kind == PAGETUNE_OWNER_KIND_PAGE_TABLE ||
	    owner->kind == PAGETUNE_OWNER_KIND_MEMMAP ||
	    owner->kind == PAGETUNE_OWNER_KIND_PAGE_POOL)
		return;
	for (offset = 0; offset < piece->pages * PAGE_SIZE; offset += PT_SCAN_BYTES) {
		if (pt_page_may_be_read(pfn_to_page(piece->pfn + offset / PAGE_SIZE)))
			scan_unit(scan, start + offset, piece, owner);
		cond_resched();
	}
}

void pt_scan_static(struct pt_scan *scan, const struct pt_static_data *data)
{
	enum pagetune_owner_kind kind = data->is_per_cpu ? PAGETUNE_OWNER_KIND_PER_CPU_DATA :
							   PAGETUNE_OWNER_KIND_KERNEL_DATA;
	unsigned long address;

	for (address = data->start; address < data->end; address += PT_SCAN_BYTES) {
		if (pt_static_may_be_read(address))
			scan_unit(scan, address, NULL, pt_owner(scan->set->owners, kind, 0));
		cond_resched();
	}
}
