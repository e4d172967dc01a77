// SPDX-License-Identifier: GPL-2.0-only
// What each cgroup of the unified hierarchy counts of its own waits for memory.
#pragma once

#include "model/stalls.hpp"
#include "system/files.hpp"

namespace pagetune {

// Nothing without that hierarchy. A subtree whose PSI has not moved since `earlier` is not read.
std::optional<CgroupPressures> read_cgroup_pressures(const Path& sys,
                                                     const CgroupPressures& earlier = {});

}  // namespace pagetune
