// SPDX-License-Identifier: GPL-2.0-only
#include "pool.h"

static_assert(__same_type(free_huge_folio, void (struct folio *)));
