// SPDX-License-Identifier: GPL-2.0-only
#include "client/numa.hpp"

#include <linux/pagetune.h>

namespace pagetune {

void set_numa_stat(Module& module, bool enabled, const RequestFlags& flags, Lifetime lifetime) {
    module.call(request_with(PAGETUNE_CMD_NUMA_STAT_SET, flags, lifetime)
                    .u32(PAGETUNE_A_ENABLED, enabled ? 1 : 0));
}

}  // namespace pagetune
