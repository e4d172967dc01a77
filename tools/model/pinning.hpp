// SPDX-License-Identifier: GPL-2.0-only
// Whose pages keep blocks from being emptied.
#pragma once

#include "model/blocks.hpp"

namespace pagetune {

struct Census;

constexpr auto nameless_pages = "nameless pages";

struct Pinner {
    std::string name;
    std::uint64_t pages = 0;
    std::uint64_t blocks = 0;
    std::uint64_t alone = 0;  // those in which there is no other
};

struct Pinning {
    std::uint64_t blocks = 0;
    std::vector<Pinner> owners;  // those in the most blocks first
    // The few owners without whom the most blocks could be emptied, and how many those are.
    std::vector<std::size_t> best_set;
    std::uint64_t freed_by_set = 0;
    // By a block's first page frame, the owner with the most pages there.
    std::map<std::uint64_t, std::size_t> largest_in_block;
};

// Of the blocks in the map whose worst obstacle is the kernel's own memory.
Pinning find_pinning(const Census& census, const std::vector<ZoneBlocks>& map);

}  // namespace pagetune
