// SPDX-License-Identifier: GPL-2.0-only
#include "probe.h"

static_assert(__same_type(register_shrinker, int (struct shrinker *)));
