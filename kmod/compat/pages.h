/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a page is used for, from fields whose meaning varies between kernels. Safe on any
 * page that is online. Nothing is locked, so every answer is a hint.
 */
#ifndef PT_COMPAT_PAGES_H
#define PT_COMPAT_PAGES_H

#include <linux/mm.h>
#include <uapi/linux/pagetune.h>

/* Newer kernels wrap the word in a struct, and assert things of a page that we cannot know. */
static inline unsigned long pt_page_flags(struct page *page)
{
	BUILD_BUG_ON(sizeof(page->flags) != sizeof(unsigned long));
	return READ_ONCE(*(unsigned long *)&page->flags);
}

/* The pages of the free piece that starts at @pfn, or 0. */
unsigned long pt_free_piece(unsigned long pfn);

/* The same for a piece that holds all of the block at @pfn. */
unsigned long pt_free_piece_around_block(struct zone *zone, unsigned long pfn);

/* The kind of block that this page alone would make. */
enum pagetune_block_kind pt_page_kind(struct page *page);

/* Whether alloc_contig_range() would drop it and not move it. */
bool pt_page_is_clean_cache(struct page *page);

/* Returns NULL, or why the three below cannot be used. */
const char *pt_page_uses_init(void);
/* For a page that is not in a free piece. */
enum pagetune_page_use pt_page_use(struct page *page);
/* As a balloon's, or zsmalloc's. */
bool pt_driver_can_move(struct page *page);
/* A reference held by a folio_batch looks like a pin. This interrupts other CPUs. */
void pt_lru_add_drain_all(void);

#endif
