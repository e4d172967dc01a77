// SPDX-License-Identifier: GPL-2.0-only
// Reading the map of pageblocks, and carrying out a plan.
#pragma once

#include "model/blocks.hpp"
#include "model/settings.hpp"
#include "system/netlink.hpp"

namespace pagetune {

// Of the selected zones; a selection that matches none is an error.
std::vector<ZoneBlocks> read_blocks(Netlink& module, const Selection& zones);

// Asks whether the module would evacuate at all.
void check_evacuation(Netlink& module, const std::vector<ZoneBlocks>& map, Consent consent);

// Stops at the goal, at a limit, or at a signal, and gives every win back.
CompactionResult compact(Netlink& module, const std::vector<ZoneBlocks>& map,
                         const CompactionGoal& goal, Consent consent);

// Both are about the pool of huge pages that are one block in size.
void check_reserve(const std::vector<ZoneBlocks>& map);
std::uint64_t reserve_huge_pages(Id node, unsigned order, std::uint64_t count);

}  // namespace pagetune
