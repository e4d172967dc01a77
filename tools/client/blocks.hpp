// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The map of pageblocks, and emptying one.
#include "client/module.hpp"
#include "model/blocks.hpp"

namespace pagetune {

// Of the selected zones; a selection that matches none is an error.
std::vector<ZoneBlocks> read_blocks(Module& module, const Selection& zones);

// On a large machine, from a sample of the map. Nothing without privilege, or without the map.
std::optional<PinnedBlocks> count_pinned_blocks(Module& module, const Snapshot& machine);

// Asks whether the module would evacuate at all.
void check_evacuation(Module& module, const std::vector<ZoneBlocks>& map,
                      const RequestFlags& flags);

// Moved pages keep out of the `upcoming` blocks. A win is held until release().
pagetune_outcome evacuate(Module& module, const Step& step, std::span<const Step> upcoming,
                          const RequestFlags& flags);

}  // namespace pagetune
