/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where an allocation starts and ends. Without __GFP_COMP, and on a per-CPU list, the pages after
 * the first have no mark. But every page that starts something has one: a reference, a type, a
 * flag, or a place on a list.
 */
#ifndef PT_COMPAT_MARKS_H
#define PT_COMPAT_MARKS_H

#include "compat/pages.h"

/* Whether its lru is on some list. */
static inline bool pt_page_is_listed(struct page *page)
{
	struct list_head *next = READ_ONCE(page->lru.next);

	return next && next != LIST_POISON1 && next != &page->lru;
}

static inline bool pt_page_has_type(struct page *page)
{
	return READ_ONCE(page->page_type) != UINT_MAX;
}

static __always_inline bool pt_page_is_unmarked(struct page *page)
{
	return !page_ref_count(page) && !pt_page_is_listed(page) && !pt_page_has_type(page) &&
	       !(pt_page_flags(page) & (BIT(PG_reserved) | BIT(PG_head)));
}

/* Of an allocation without __GFP_COMP that starts at @pfn; else 1. */
static __always_inline unsigned long pt_allocation_pages(unsigned long pfn)
{
	unsigned long pages = 1;

	while (pages < MAX_ORDER_NR_PAGES && !(pfn & pages) &&
	       pt_page_is_unmarked(pfn_to_page(pfn + pages)))
		pages *= 2;
	return pages;
}

static inline unsigned long pt_allocation_start(struct page *page)
{
	unsigned long pfn = page_to_pfn(compound_head(page));

	while (pfn % MAX_ORDER_NR_PAGES && pt_page_is_unmarked(pfn_to_page(pfn)))
		pfn &= pfn - 1;
	return pfn;
}

#endif
