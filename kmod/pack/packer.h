/* SPDX-License-Identifier: GPL-2.0-only */
/* One thread for each node, which the kernel's allocations wake to keep its zones' stocks up. */
#ifndef PT_PACK_PACKER_H
#define PT_PACK_PACKER_H

#include <linux/mm_types.h>

/*
 * With @on, each node gets a thread that fits its zones and keeps to its housekeeping CPUs.
 * Without, none is left. After an error, call it again. Callers take turns.
 */
int pt_packers_run(bool on);

/* The kernel has taken pages of @type from the free lists. Under their zone->lock. */
void pt_packer_note_demand(struct page *page, unsigned int order, int type);
/* Users' pages are going into this one's block. For any context. */
void pt_packer_note_mixing(struct page *page);

#endif
