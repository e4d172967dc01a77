// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

static_assert(__same_type(folio_zero_user, void (struct folio *, unsigned long)));
