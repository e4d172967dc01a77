// SPDX-License-Identifier: GPL-2.0-only
#include <net/genetlink.h>

static_assert(sizeof(genl_info_dump(NULL)) == sizeof(void *));
