// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The switch for the NUMA counters.
#include "client/module.hpp"

namespace pagetune {

void set_numa_stat(Module& module, bool enabled, const RequestFlags& flags,
                   Lifetime lifetime = Lifetime::lasting);

}  // namespace pagetune
