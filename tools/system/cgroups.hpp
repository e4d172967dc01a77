// SPDX-License-Identifier: GPL-2.0-only
// The memory controller's hierarchy, of either version, on a running machine.
#pragma once

#include "model/snapshot.hpp"
#include "system/files.hpp"

namespace pagetune {

struct Cgroups {
    std::vector<CgroupUse> largest;              // without their children's memory
    std::map<std::uint32_t, std::string> paths;  // by inode number; empty for the root
};

Cgroups read_cgroups(const Path& sys);

// From /proc/PID/cgroup. Empty for the root.
std::string memory_cgroup_in(std::string_view text);

}  // namespace pagetune
