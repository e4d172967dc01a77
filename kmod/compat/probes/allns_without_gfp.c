// SPDX-License-Identifier: GPL-2.0-only
#include <net/genetlink.h>

static_assert(sizeof(genlmsg_multicast_allns(NULL, NULL, 0, 0)) == sizeof(int));
