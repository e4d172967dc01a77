// SPDX-License-Identifier: GPL-2.0-only
#include "compat/addresses.h"
#include "compat/marks.h"
#include "compat/symbols.h"
#include "owners/holders.h"
#include "owners/scan.h"

#define MAX_LINKS	BIT(20)
/* Where a structure has its operations and callbacks. */
#define HEAD_BYTES	1024U

/* A list_head is in a struct page, or in ordinary memory. */
static unsigned long read_link(struct pt_wanted_set *set, unsigned long address)
{
	return pt_memmap_page(&set->memmap, address) && IS_ALIGNED(address, sizeof(void *)) ?
	       READ_ONCE(*(unsigned long *)address) : pt_peek(address);
}

/* The entries of a list are of one kind, and have their list_head in one place. */
static bool is_like_entry(struct pt_wanted_set *set, const struct pt_wanted *wanted,
			  unsigned long link, struct pt_object other)
{
	const struct pt_owner *own = wanted->object.owner;
	unsigned long list = pt_unhide(wanted->list);

	if (pt_memmap_page(&set->memmap, list))
		return pt_memmap_page(&set->memmap, link);
	return other.owner &&
	       link - pt_unhide(other.start) == list - pt_unhide(wanted->object.start) &&
	       (other.owner == own ||
		(pt_needs_search(own->kind) && pt_needs_search(other.owner->kind)));
}

/*
 * Only its neighbours point at an entry, so the referrer is the list's head. An entry that is
 * wanted too will find that, and so no part of a list is followed twice. It is followed
 * backwards, since that leads to the head of an hlist too.
 */
static long follow_list(struct pt_wanted_set *set, struct pt_wanted *wanted)
{
	unsigned long list = pt_unhide(wanted->list), link = list;
	long links;

	for (links = 1; links < MAX_LINKS; links++) {
		unsigned long prev = read_link(set, link + offsetof(struct list_head, prev));
		struct pt_object other;

		if (prev == list || read_link(set, prev) != link)
			break;
		other = pt_object_at(set, prev);
		if (!is_like_entry(set, wanted, prev, other) || pt_wanted_find(set, other.start)) {
			if (other.owner) {
				wanted->referrer = other;
				wanted->referrer_looks_free = false;
			}
			break;
		}
		link = prev;
		cond_resched();
	}
	return links;
}

/* A driver's structures are reached from its device, but point at the driver's own code. */
static u16 module_pointed_at(struct pt_wanted_set *set, struct pt_object object)
{
	unsigned long start = pt_unhide(object.start), size = object.owner->slab.size, offset;
	struct page *page = pt_direct_map_page(start);

	/* Only kmalloc()'s pages hold structures. Its objects use over half their size. */
	if (!size && page && PageHead(page))
		size = PAGE_SIZE;
	size = min_t(unsigned long, pt_is_generic(object.owner) ? size / 2 : size, HEAD_BYTES);
	for (offset = 0; offset < size; offset += sizeof(void *)) {
		unsigned long module = pt_module_at(pt_peek(start + offset), NULL);

		if (module && module != (unsigned long)THIS_MODULE)
			return pt_owner(set->owners, PAGETUNE_OWNER_KIND_MODULE, module)->id;
	}
	return 0;
}

/* Each node of an XArray knows its root, which spares a pass for each level. */
static struct pt_object root_if_node(struct pt_wanted_set *set, struct pt_object object)
{
	struct pt_object root = {};

	if (!strcmp(object.owner->name, "radix_tree_node"))
		root = pt_object_at(set, pt_peek_member(pt_unhide(object.start), struct xa_node,
							array));
	return root.owner ? root : object;
}

/* It is shared by all that the object points at, and searched on only if it names nobody. */
static struct pt_wanted *add_referrer(struct pt_wanted_set *set, const struct pt_wanted *wanted,
				      struct pt_object referrer)
{
	u16 module = wanted->referrer_looks_free ? 0 : module_pointed_at(set, referrer);
	bool goes_on = !module && (wanted->referrer_looks_free || pt_is_generic(referrer.owner));
	struct pt_wanted *added = pt_wanted_add(set, referrer, goes_on ? wanted->pass + 1 : 0);

	if (added)
		added->finding = (union pt_finding){ .holder = referrer.owner->id,
						     .module = module };
	return added;
}

/* A search takes seconds, and the pages of pipes and sockets come and go. */
static bool has_been_freed(const struct pt_wanted *wanted)
{
	struct page *page = pt_direct_map_page(pt_unhide(wanted->object.start));
	struct pt_piece piece;

	if (!page || !wanted->pages)
		return false;
	piece = pt_piece_around(page);
	return piece.pfn != page_to_pfn(page) || !pt_needs_search(piece.kind);
}

long pt_follow_referrer(struct pt_wanted_set *set, struct pt_wanted *wanted)
{
	struct page *page = pt_direct_map_page(pt_unhide(wanted->object.start));
	bool freed = has_been_freed(wanted);
	struct pt_object referrer;
	long links = 0;

	/* Others may have been reached through a page that has been freed since. */
	if (freed && !wanted->referrer.owner)
		return 0;
	if (freed)
		wanted->list = 0;
	else if (page && pt_needs_search(wanted->object.owner->kind) && pt_page_is_listed(page))
		wanted->list = pt_hide((unsigned long)&page->lru);
	if (wanted->list)
		links = follow_list(set, wanted);
	if (!wanted->referrer.owner) {
		wanted->finding.holder = wanted->object.owner->id;
		wanted->finding.is_leaked = true;
		return links;
	}
	referrer = wanted->referrer_looks_free ? wanted->referrer :
						 root_if_node(set, wanted->referrer);
	if (referrer.owner->kind == PAGETUNE_OWNER_KIND_KERNEL_DATA)
		referrer.owner = pt_owner(set->owners, referrer.owner->kind,
					  pt_symbol_start(pt_unhide(referrer.start)));
	wanted->finding.holder = referrer.owner->id;
	if (referrer.owner->kind != PAGETUNE_OWNER_KIND_SLAB &&
	    !pt_needs_search(referrer.owner->kind))
		return links;
	wanted->parent = pt_wanted_find(set, referrer.start) ?: add_referrer(set, wanted, referrer);
	return wanted->parent ? links : -ENOMEM;
}

/* Parents that lead round in a circle end at the first that comes twice. */
static struct pt_wanted *last_parent(struct pt_wanted *wanted)
{
	struct pt_wanted *last = wanted, *next;

	for (; last->parent && !last->is_on_path; last = last->parent)
		last->is_on_path = true;
	for (; wanted && wanted->is_on_path; wanted = next) {
		next = wanted->parent;
		wanted->is_on_path = false;
		wanted->parent = wanted == last ? NULL : last;
	}
	return last;
}

u64 pt_pages_still_wanted(struct pt_wanted_set *set, u8 pass)
{
	struct pt_wanted *wanted;
	u64 pages = 0;

	for (wanted = set->first; wanted && wanted->pages; wanted = wanted->next) {
		pages += last_parent(wanted)->pass >= pass ? wanted->pages : 0;
		cond_resched();
	}
	return pages;
}

void pt_add_up_holders(struct pt_wanted_set *set)
{
	struct pt_wanted *wanted;

	for (wanted = set->first; wanted && wanted->pages; wanted = wanted->next) {
		union pt_finding finding = last_parent(wanted)->finding;
		const struct pt_owner *searched = wanted->object.owner;

		if (has_been_freed(wanted))
			finding = (union pt_finding){};
		/* There can be thousands of those areas, each an owner without a name. */
		finding.searched = searched->cgroup ? searched->id : searched->kind;
		pt_owner(set->owners, PAGETUNE_OWNER_KIND_HELD, finding.key)->pages +=
			wanted->pages;
		cond_resched();
	}
}
