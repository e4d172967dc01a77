/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Whose an allocation is, as far as struct page tells. Needs the zones lock, and a kernel on
 * which pt_addresses_off() is NULL. No page is locked, so every answer is a hint.
 */
#ifndef PT_COMPAT_PIECES_H
#define PT_COMPAT_PIECES_H

#include <linux/mm.h>
#include <uapi/linux/pagetune.h>

#define PT_OWNER_KINDS	(PAGETUNE_OWNER_KIND_HELD + 1)

/* One allocation. @key is its slab cache, page_pool or obj_cgroup, or 0. */
struct pt_piece {
	unsigned long pfn;
	unsigned long pages;
	unsigned long key;
	enum pagetune_owner_kind kind;
};

/*
 * A walk through one stretch of MAX_ORDER_NR_PAGES. @online_end starts at 0. The pages that are
 * not the kernel's own are only added up, by kind, in @passed.
 */
struct pt_stretch {
	unsigned long pfn;
	unsigned long end;
	unsigned long online_end;
	u64 passed[PT_OWNER_KINDS];
};

bool pt_next_kernel_piece(struct pt_stretch *stretch, struct pt_piece *piece);

/* For any page that is online. */
struct pt_piece pt_piece_around(struct page *page);

/* The inode number of the cgroup that a piece is charged to, or 0. */
u64 pt_charged_cgroup(unsigned long key);

/* The struct device of a page_pool, or 0. */
unsigned long pt_page_pool_device(unsigned long key);

#endif
