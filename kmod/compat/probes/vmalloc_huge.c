// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/vmalloc.h>

static_assert(sizeof(vmalloc_huge(0, 0)) == sizeof(void *));
