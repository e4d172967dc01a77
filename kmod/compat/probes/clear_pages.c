// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

static_assert(__same_type(clear_pages(NULL, 0), void));
