// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

static_assert(sizeof(&clear_pages) == sizeof(void *));
