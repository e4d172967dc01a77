// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/shrinker.h>

static_assert(sizeof(shrinker_alloc(0, "name")));
