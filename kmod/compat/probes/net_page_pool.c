// SPDX-License-Identifier: GPL-2.0-only
#include "../net_page_pool.h"

static_assert(sizeof(((struct page *)0)->pp_magic == PP_SIGNATURE));
static_assert(__same_type(((struct page *)0)->pp->p.dev, struct device *));
