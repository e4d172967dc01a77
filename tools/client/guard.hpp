// SPDX-License-Identifier: GPL-2.0-only
// The guard's switch and counts.
#pragma once

#include "client/module.hpp"

namespace pagetune {

Guard read_guard(Module& module);
void set_guard(Module& module, bool enabled, const RequestFlags& flags,
               Lifetime lifetime = Lifetime::lasting);

}  // namespace pagetune
