/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a page is used for, from fields whose meaning varies between kernels. Safe on any
 * page that is online. Nothing is locked, so every answer is a hint.
 */
#ifndef PT_COMPAT_PAGES_H
#define PT_COMPAT_PAGES_H

#include <linux/mm.h>
#include <uapi/linux/pagetune.h>

/* The pages of the free piece that starts at @pfn, or 0. */
unsigned long pt_free_piece(unsigned long pfn);

/* The kind of block that this page alone would make. */
enum pagetune_block_kind pt_page_kind(struct page *page);

#endif
