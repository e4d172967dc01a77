// SPDX-License-Identifier: GPL-2.0-only
#include <linux/gfp.h>

static_assert(sizeof(ACR_FLAGS_NONE) == sizeof(acr_flags_t));
