// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Isolated cpuset partitions, which most kernels hide from the module.
#include "client/module.hpp"

namespace pagetune {

// Tells the module of them. A dry run may not, so the flags that it gets back carry them instead.
RequestFlags report_partitions(Module& module, const IdList& cpus, RequestFlags flags);

}  // namespace pagetune
