// SPDX-License-Identifier: GPL-2.0-only
#include "probe.h"

LACKS_NAME(clear_pages);
