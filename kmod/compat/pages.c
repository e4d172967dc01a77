// SPDX-License-Identifier: GPL-2.0-only
#include "compat/blocks.h"
#include "compat/pages.h"

/* Newer kernels wrap the word in a struct, and assert things of a page that we cannot know. */
static unsigned long flags_of(struct page *page)
{
	BUILD_BUG_ON(sizeof(page->flags) != sizeof(unsigned long));
	return READ_ONCE(*(unsigned long *)&page->flags);
}

unsigned long pt_free_piece(unsigned long pfn)
{
	struct page *page = pfn_to_page(pfn);
	unsigned long order = PageBuddy(page) ? READ_ONCE(page->private) : BITS_PER_LONG;

	return order <= ilog2(MAX_ORDER_NR_PAGES) ? BIT(order) : 0;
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
	unsigned long flags = flags_of(head);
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
