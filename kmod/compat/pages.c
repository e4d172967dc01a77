// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hugetlb.h>
#include <linux/memory_hotplug.h>

#include "compat/blocks.h"
#include "compat/pages.h"
#include "compat/symbols.h"

unsigned long pt_free_piece(unsigned long pfn)
{
	struct page *page = pfn_to_page(pfn);
	unsigned long order = PageBuddy(page) ? READ_ONCE(page->private) : BITS_PER_LONG;

	return order <= ilog2(MAX_ORDER_NR_PAGES) ? BIT(order) : 0;
}

/* Only the first page of a free piece is marked, and that may lie in an earlier block. */
unsigned long pt_free_piece_around_block(struct zone *zone, unsigned long pfn)
{
	unsigned long size;

	for (size = PT_BLOCK_PAGES; size <= MAX_ORDER_NR_PAGES; size *= 2) {
		unsigned long start = ALIGN_DOWN(pfn, size);
		struct page *page = pfn_to_online_page(start);
		unsigned long pages = page && page_zone(page) == zone ? pt_free_piece(start) : 0;

		if (pages >= size)
			return pages;
	}
	return 0;
}

/* Whether something besides page tables, a cache and one per-CPU batch holds a base page. */
static bool has_extra_references(struct page *page, unsigned long flags)
{
	bool in_swap_cache = (flags & BIT(PG_swapbacked)) && (flags & BIT(PG_swapcache));
	bool anonymous = (unsigned long)READ_ONCE(page->mapping) & 1;
	int known = atomic_read(&page->_mapcount) + 1;

	known += !anonymous || in_swap_cache;
	known += !!(flags & BIT(PG_private));
	known += !(flags & BIT(PG_lru));
	return page_ref_count(page) > known;
}

/* Calls a page on a per-CPU list free: taking a block drains those. */
enum pagetune_block_kind pt_page_kind(struct page *page)
{
	struct page *head = compound_head(page);
	unsigned long flags = pt_page_flags(head);
	bool compound = head != page || (flags & BIT(PG_head));

	if (flags & BIT(PG_reserved))
		return PAGETUNE_BLOCK_KIND_RESERVED;
	if (PageSlab(head))
		return PAGETUNE_BLOCK_KIND_SLAB;
	if (compound && compound_order(head) >= PT_BLOCK_ORDER)
		return PAGETUNE_BLOCK_KIND_HUGE;
	if (PageHWPoison(page))
		return PAGETUNE_BLOCK_KIND_RESERVED;
	if (!compound && !page_ref_count(page))
		return PAGETUNE_BLOCK_KIND_FREE;
	/* A new anonymous page waits in a per-CPU batch before it joins the LRU. */
	if (!(flags & (BIT(PG_lru) | BIT(PG_swapbacked))))
		return PAGETUNE_BLOCK_KIND_KERNEL;
	if (flags & (BIT(PG_mlocked) | BIT(PG_unevictable)))
		return PAGETUNE_BLOCK_KIND_MLOCKED;
	if (flags & BIT(PG_writeback))
		return PAGETUNE_BLOCK_KIND_WRITEBACK;
	if (!compound && has_extra_references(page, flags))
		return PAGETUNE_BLOCK_KIND_PINNED;
	return PAGETUNE_BLOCK_KIND_MOVABLE;
}

bool pt_page_is_clean_cache(struct page *page)
{
	unsigned long kept = BIT(PG_swapbacked) | BIT(PG_dirty) | BIT(PG_writeback) |
			     BIT(PG_unevictable) | BIT(PG_mlocked);

	return (pt_page_flags(compound_head(page)) & (kept | BIT(PG_lru))) == BIT(PG_lru);
}

typedef void drain_fn(void);

DEFINE_STATIC_CALL_NULL(pt_call_lru_add_drain_all, drain_fn);

const char *pt_page_uses_init(void)
{
	if (!__is_defined(PT_HAVE_PAGE_USES))
		return "this kernel shows pins in no way that we know";
	if (!pt_bind(pt_call_lru_add_drain_all, "lru_add_drain_all"))
		return pt_why_no_symbol("lru_add_drain_all was not found");
	return NULL;
}

void pt_lru_add_drain_all(void)
{
	static_call(pt_call_lru_add_drain_all)();
}

#ifdef PT_HAVE_PAGE_USES
bool pt_driver_can_move(struct page *page)
{
#ifdef PAGE_MAPPING_MOVABLE
	return ((unsigned long)READ_ONCE(page->mapping) & PAGE_MAPPING_FLAGS) ==
	       PAGE_MAPPING_MOVABLE;
#else
	return page_has_movable_ops(page);
#endif
}

static bool large_folio_is_pinned(struct page *head)
{
	bool pinned;

	if (!get_page_unless_zero(head))
		return false;
	pinned = folio_maybe_dma_pinned(page_folio(head));
	put_page(head);
	return pinned;
}

/* Unlike a pageblock, a range can be rid of huge pages, locked ones and those being written. */
enum pagetune_page_use pt_page_use(struct page *page)
{
	enum pagetune_block_kind kind = pt_page_kind(page);
	struct page *head = compound_head(page);
	unsigned long flags = pt_page_flags(head);

	if (kind == PAGETUNE_BLOCK_KIND_RESERVED)
		return PAGETUNE_PAGE_USE_RESERVED;
	if (kind == PAGETUNE_BLOCK_KIND_SLAB)
		return PAGETUNE_PAGE_USE_SLAB;
	if (PageTable(head))
		return PAGETUNE_PAGE_USE_PAGE_TABLE;
	if (kind == PAGETUNE_BLOCK_KIND_FREE)
		return PAGETUNE_PAGE_USE_FREE;
	if (PageHuge(page))
		return PAGETUNE_PAGE_USE_HUGETLB;
	if (pt_driver_can_move(head))
		return PAGETUNE_PAGE_USE_MOVABLE;
	if (!(flags & (BIT(PG_lru) | BIT(PG_swapbacked))) && !READ_ONCE(head->mapping))
		return PAGETUNE_PAGE_USE_KERNEL;
	if (flags & BIT(PG_head) ? large_folio_is_pinned(head) : has_extra_references(page, flags))
		return PAGETUNE_PAGE_USE_PINNED;
	return PAGETUNE_PAGE_USE_MOVABLE;
}
#else
bool pt_driver_can_move(struct page *page)
{
	return false;
}

enum pagetune_page_use pt_page_use(struct page *page)
{
	return PAGETUNE_PAGE_USE_KERNEL;
}
#endif
