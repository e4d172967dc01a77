// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/page-isolation.h>

static_assert(__same_type(init_pageblock_migratetype,
			  void(struct page *, enum migratetype, bool)));
static_assert(__same_type(get_pfnblock_migratetype,
			  enum migratetype(const struct page *, unsigned long)));
/* Otherwise __meminit code is freed after boot. */
static_assert(IS_ENABLED(CONFIG_MEMORY_HOTPLUG));
