/* SPDX-License-Identifier: GPL-2.0-only */
/* Pageblocks, for every kernel. Callers hold the zones lock. */
#ifndef PT_COMPAT_BLOCKS_H
#define PT_COMPAT_BLOCKS_H

#include <linux/mm.h>

#include "probes.h"

/* The stand-in is never used: there the features that need blocks are off. */
#ifdef PT_HAVE_BLOCK_ORDER
#define PT_BLOCK_ORDER	pageblock_order
#else
#define PT_BLOCK_ORDER	1
#endif
#define PT_BLOCK_PAGES	BIT(PT_BLOCK_ORDER)

/* Each returns NULL, or why the job cannot be done here. */
const char *pt_blocks_size_init(void);
const char *pt_blocks_read_init(void);
const char *pt_blocks_take_init(void);

bool pt_block_is_movable_type(unsigned long pfn);
bool pt_block_is_cma(unsigned long pfn);

/* Moves everything out of one block, and allocates it as single pages. Noisy. */
int pt_block_take(unsigned long pfn);

#endif
