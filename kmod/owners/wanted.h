/* SPDX-License-Identifier: GPL-2.0-only */
/* The objects that a search wants pointers to, and what it has found for each. */
#ifndef PT_OWNERS_WANTED_H
#define PT_OWNERS_WANTED_H

#include "compat/scanning.h"
#include "owners/table.h"

/* A slab object, an allocation of pages, a vmalloc area, or a variable. @start is hidden. */
struct pt_object {
	unsigned long start;
	struct pt_owner *owner;
};

/**
 * struct pt_wanted - nameless pages, or an object between those and their holder
 * @link: private
 * @next: the one that was added after it
 * @object: itself
 * @referrer: the best object so far that points at it; its owner is NULL while there is none
 * @list: hidden; the list_head in it that @referrer is linked to, or its page's lru; or 0
 * @parent: what @referrer has become, if that is wanted in its turn
 * @finding: for all but its own id; complete in the last of a line of parents
 * @pages: that it stands for
 * @score: of @referrer
 * @pass: in which pointers to it are looked for
 * @is_on_path: while parents are followed
 * @referrer_looks_free: and so needs a pointer to itself, whatever its cache
 */
struct pt_wanted {
	struct hlist_node link;
	struct pt_wanted *next;
	struct pt_object object;
	struct pt_object referrer;
	unsigned long list;
	struct pt_wanted *parent;
	union pt_finding finding;
	u32 pages;
	u16 score;
	u8 pass;
	bool is_on_path : 1;
	bool referrer_looks_free : 1;
};

/**
 * struct pt_wanted_set - all of them
 * @owners: the census's
 * @memmap: of all zones
 * @first: in the order of adding
 * @last: likewise
 * @by_start: private
 */
struct pt_wanted_set {
	struct pt_owners *owners;
	struct pt_memmap memmap;
	struct pt_wanted *first;
	struct pt_wanted *last;
	struct hlist_head *by_start;
};

/* On zeroed memory. It is to be destroyed even if this fails. Needs the zones lock. */
int pt_wanted_create(struct pt_wanted_set *set, struct pt_owners *owners);
void pt_wanted_destroy(struct pt_wanted_set *set);

/* NULL if there is no memory. */
struct pt_wanted *pt_wanted_add(struct pt_wanted_set *set, struct pt_object object, u8 pass);
struct pt_wanted *pt_wanted_find(struct pt_wanted_set *set, unsigned long hidden_start);

static inline unsigned long pt_piece_address(const struct pt_piece *piece)
{
	return (unsigned long)page_address(pfn_to_page(piece->pfn));
}

/* The object of a piece that @address lies in. */
struct pt_object pt_object_in(const struct pt_piece *piece, struct pt_owner *owner,
			      unsigned long address);

/* The same for any address. A struct page stands for its page. The owner may be NULL. */
struct pt_object pt_object_at(struct pt_wanted_set *set, unsigned long address);

#endif
