// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

static_assert(__same_type(clear_huge_page, void (struct page *, unsigned long, unsigned int)));
