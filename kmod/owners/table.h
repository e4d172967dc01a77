/* SPDX-License-Identifier: GPL-2.0-only */
/* The owners that one census has met, each with its name and its pages. */
#ifndef PT_OWNERS_TABLE_H
#define PT_OWNERS_TABLE_H

#include <linux/hashtable.h>
#include <linux/module.h>
#include <linux/xarray.h>

#include "compat/pieces.h"
#include "compat/slabs.h"

/* A census is taken when memory is short, and must not call the OOM killer. */
#define PT_CENSUS_GFP	(GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/**
 * struct pt_owner - a slab cache, a caller of vmalloc, a module, and so on
 * @link: private
 * @key: hidden; it tells owners of one kind apart, and never leaves the module
 * @kind: what it is
 * @id: from 1
 * @pages: that the census found
 * @cgroup: the inode number of the cgroup that is charged, or 0
 * @slab: of a slab cache
 * @name: read when the owner was first met; may be empty
 * @module: likewise; for a page_pool, the device's driver
 */
struct pt_owner {
	struct hlist_node link;
	unsigned long key;
	enum pagetune_owner_kind kind;
	u16 id;
	u64 pages;
	u64 cgroup;
	struct pt_slab_layout slab;
	char name[64];
	char module[MODULE_NAME_LEN];
};

/* @rest is by kind, for the key 0. Its ids are the kinds. */
struct pt_owners {
	struct pt_owner rest[PT_OWNER_KINDS];
	DECLARE_HASHTABLE(by_key, 10);
	struct xarray by_id;
	u16 next_id;
};

/* On zeroed memory. */
void pt_owners_init(struct pt_owners *owners);
void pt_owners_destroy(struct pt_owners *owners);

/* Adds a new one. If there is no room for that, it gives the rest of the kind. May sleep. */
struct pt_owner *pt_owner(struct pt_owners *owners, enum pagetune_owner_kind kind,
			  unsigned long key);

/* NULL for 0, and past the last. */
struct pt_owner *pt_owner_by_id(struct pt_owners *owners, unsigned long id);

/* Whether only a search can tell who holds its pages. */
static inline bool pt_needs_search(enum pagetune_owner_kind kind)
{
	return kind >= PAGETUNE_OWNER_KIND_STALE_VMALLOC && kind <= PAGETUNE_OWNER_KIND_NAMELESS;
}

/* The key of an owner of the kind HELD: what a search found for some pages. All are ids. */
union pt_finding {
	struct {
		u16 searched;
		u16 holder;
		u16 module;
		u16 is_leaked;
	};
	unsigned long key;
};

#endif
