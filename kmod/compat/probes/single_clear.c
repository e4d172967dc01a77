// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

static_assert(sizeof(user_alloc_needs_zeroing()) == sizeof(bool));
