// SPDX-License-Identifier: GPL-2.0-only
#include "probe.h"

LACKS_NAME(user_alloc_needs_zeroing);
