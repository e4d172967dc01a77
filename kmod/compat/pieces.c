// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cgroup.h>
#include <linux/hugetlb.h>
#include <linux/memcontrol.h>
#include <linux/memory_hotplug.h>
#include <linux/sizes.h>

#include "compat/addresses.h"
#include "compat/marks.h"
#include "compat/pages.h"
#include "compat/pieces.h"
#include "compat/slabs.h"
#include "probes.h"

/* The least that pfn_to_online_page() tells apart: a subsection. */
#define ONLINE_PAGES	(SZ_2M >> PAGE_SHIFT)

#ifdef PT_HAVE_PAGE_OWNERS
#include "compat/net_page_pool.h"

#ifndef PP_MAGIC_MASK
#define PP_MAGIC_MASK	(~3UL)
#endif

static unsigned long page_pool_of(struct page *head)
{
	return (READ_ONCE(head->pp_magic) & PP_MAGIC_MASK) == PP_SIGNATURE ?
	       (unsigned long)READ_ONCE(head->pp) : 0;
}

unsigned long pt_page_pool_device(unsigned long key)
{
	return pt_peek_member(key, struct page_pool, p.dev);
}
#else
static unsigned long page_pool_of(struct page *head)
{
	return 0;
}

unsigned long pt_page_pool_device(unsigned long key)
{
	return 0;
}
#endif

#if defined(PT_HAVE_PAGE_OWNERS) && defined(CONFIG_MEMCG)
static unsigned long charge_of(struct page *head)
{
	unsigned long data = READ_ONCE(head->memcg_data);

	return data & MEMCG_DATA_KMEM ? ALIGN_DOWN(data, sizeof(void *)) : 0;
}

u64 pt_charged_cgroup(unsigned long key)
{
	unsigned long memcg = pt_peek_member(key, struct obj_cgroup, memcg);
	unsigned long cgroup = pt_peek_member(memcg, struct mem_cgroup, css.cgroup);

	/* What has taken a freed one's place must not get out. An id has no upper half. */
	return (u32)pt_peek_member(pt_peek_member(cgroup, struct cgroup, kn), struct kernfs_node,
				   id);
}
#else
static unsigned long charge_of(struct page *head)
{
	return 0;
}

u64 pt_charged_cgroup(unsigned long key)
{
	return 0;
}
#endif

/* A page that is only in the swap cache has no mapping. */
static enum pagetune_owner_kind user_kind(struct page *head, unsigned long flags)
{
	unsigned long mapping = (unsigned long)READ_ONCE(head->mapping);

	if (mapping & 1)
		return PAGETUNE_OWNER_KIND_ANONYMOUS;
	if (!(flags & BIT(PG_swapbacked)))
		return PAGETUNE_OWNER_KIND_CACHE;
	return mapping ? PAGETUNE_OWNER_KIND_SHARED : PAGETUNE_OWNER_KIND_ANONYMOUS;
}

static __always_inline enum pagetune_owner_kind kind_in_use(struct page *head, unsigned long flags,
							    unsigned long *key)
{
	*key = page_pool_of(head);
	if (*key)
		return PAGETUNE_OWNER_KIND_PAGE_POOL;
	if (READ_ONCE(head->mapping))
		return pt_driver_can_move(head) ? PAGETUNE_OWNER_KIND_ZSMALLOC :
						  user_kind(head, flags);
	*key = charge_of(head);
	return *key ? PAGETUNE_OWNER_KIND_CHARGED : PAGETUNE_OWNER_KIND_NAMELESS;
}

/* The order of the tests matters: slabs, page tables and drivers reuse the other fields. */
static enum pagetune_owner_kind kind_of(struct page *head, unsigned long flags, unsigned long *key)
{
	if (flags & BIT(PG_reserved))
		return PAGETUNE_OWNER_KIND_RESERVED;
	if (PageSlab(head)) {
		*key = pt_slab_cache_of(head);
		return PAGETUNE_OWNER_KIND_SLAB;
	}
	if (flags & BIT(PG_head) && PageHuge(head))
		return PAGETUNE_OWNER_KIND_HUGETLB;
	if (flags & BIT(PG_lru))
		return user_kind(head, flags);
	if (PageHWPoison(head))
		return PAGETUNE_OWNER_KIND_POISONED;
	if (PageOffline(head))
		return PAGETUNE_OWNER_KIND_BALLOON;
	if (PageTable(head)) {
		*key = charge_of(head);
		return PAGETUNE_OWNER_KIND_PAGE_TABLE;
	}
	/* Unaccepted memory has a type. */
	if (!(flags & BIT(PG_head)) && !page_ref_count(head))
		return PAGETUNE_OWNER_KIND_FREE;
	if (pt_driver_can_move(head))
		return PAGETUNE_OWNER_KIND_ZSMALLOC;
	return kind_in_use(head, flags, key);
}

static noinline void read_marked_piece(unsigned long pfn, struct pt_piece *piece)
{
	struct page *page = pfn_to_page(pfn), *head = compound_head(page);
	unsigned long flags = pt_page_flags(head);
	unsigned long pages = PageBuddy(page) && !PageSlab(head) ? pt_free_piece(pfn) : 0;

	piece->kind = pages ? PAGETUNE_OWNER_KIND_FREE : kind_of(head, flags, &piece->key);
	if (!pages && flags & BIT(PG_head))
		pages = BIT(min_t(u32, compound_order(head), ilog2(MAX_ORDER_NR_PAGES)));
	/* So a racy order cannot lead past the stretch. */
	piece->pages = ALIGN(pfn + 1, pages ?: 1) - pfn;
}

/* From @pfn to the end of its allocation. Most that are not users' have no flag and no type. */
static __always_inline void read_piece(unsigned long pfn, struct pt_piece *piece)
{
	struct page *page = pfn_to_page(pfn);
	unsigned long flags = pt_page_flags(page);

	piece->pfn = pfn;
	piece->key = 0;
	if (flags & (BIT(PG_reserved) | BIT(PG_head) | BIT(PG_lru) | __PG_HWPOISON) ||
	    pt_page_has_type(page) || PageTail(page) || PageSlab(page)) {
		read_marked_piece(pfn, piece);
		return;
	}
	/* A page that is being freed is on no list. */
	piece->kind = page_ref_count(page) ? kind_in_use(page, flags, &piece->key) :
		      pt_page_is_listed(page) ? PAGETUNE_OWNER_KIND_PER_CPU_LIST :
						PAGETUNE_OWNER_KIND_FREE;
	piece->pages = pt_allocation_pages(pfn);
}

/* Most of memory is single pages on the LRU lists, so they have a loop of their own. */
static unsigned long pass_plain_pages(unsigned long pfn, unsigned long end, u64 *passed)
{
	struct page *page = pfn_to_page(pfn);

	for (; pfn < end; pfn++, page++) {
		unsigned long flags = pt_page_flags(page);

		if ((flags & (BIT(PG_lru) | BIT(PG_head))) == BIT(PG_lru))
			passed[user_kind(page, flags)]++;
		else if (flags & BIT(PG_reserved))
			passed[PAGETUNE_OWNER_KIND_RESERVED]++;
		else
			break;
	}
	return pfn;
}

bool pt_next_kernel_piece(struct pt_stretch *stretch, struct pt_piece *piece)
{
	unsigned long pfn = stretch->pfn;

	while (pfn < stretch->end) {
		if (pfn >= stretch->online_end) {
			stretch->online_end = min(ALIGN(pfn + 1, ONLINE_PAGES), stretch->end);
			if (!pfn_to_online_page(pfn)) {
				pfn = stretch->online_end;
				continue;
			}
		}
		pfn = pass_plain_pages(pfn, stretch->online_end, stretch->passed);
		if (pfn == stretch->online_end)
			continue;
		read_piece(pfn, piece);
		pfn += piece->pages;
		if (piece->kind >= PAGETUNE_OWNER_KIND_SLAB) {
			stretch->pfn = pfn;
			return true;
		}
		stretch->passed[piece->kind] += piece->pages;
	}
	stretch->pfn = pfn;
	return false;
}

struct pt_piece pt_piece_around(struct page *page)
{
	struct pt_piece piece;

	read_piece(pt_allocation_start(page), &piece);
	return piece;
}
