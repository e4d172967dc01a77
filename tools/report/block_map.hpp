// SPDX-License-Identifier: GPL-2.0-only
// Pictures of the pageblocks.
#pragma once

#include "model/blocks.hpp"

namespace pagetune {

// The key in JSON, and the word in tables.
std::string name_of(BlockKind kind);

// At most 12 lines for each zone, and a legend.
std::string block_map_text(const std::vector<ZoneBlocks>& map, std::uint64_t page_size);
std::string block_map_svg(const std::vector<ZoneBlocks>& map, std::uint64_t page_size);

}  // namespace pagetune
