// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

static_assert(sizeof(folio_maybe_dma_pinned(page_folio((struct page *)NULL))));
#ifndef PAGE_MAPPING_MOVABLE
static_assert(sizeof(page_has_movable_ops(NULL)));
#endif
