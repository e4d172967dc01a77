// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/page-isolation.h>

static_assert(__same_type(move_freepages_block, int(struct zone *, struct page *, int, int *)));
