// SPDX-License-Identifier: GPL-2.0-only
/* Where this replaced move_freepages_block(), a free piece lies on the list of its block's type. */
#include <linux/mm.h>
#include <linux/page-isolation.h>

static_assert(__same_type(move_freepages_block_isolate, bool(struct zone *, struct page *, int)));
