// SPDX-License-Identifier: GPL-2.0-only
#include "report/obstacles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/block_map.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

Counters obstacles_by_name(const Obstacles& obstacles) {
    Counters named;
    for (const auto& [kind, blocks] : obstacles)
        named[name_of(kind)] = blocks;
    return named;
}

}  // namespace

Json obstacles_json(const Obstacles& obstacles) {
    return obstacles_by_name(obstacles);
}

std::string obstacles_text(const Obstacles& obstacles, std::string_view where) {
    std::vector<std::string> counts;
    for (const auto& [kind, blocks] : obstacles_by_name(obstacles))
        counts.push_back(fmt::format("{} {}", blocks, kind));
    return counts.empty() ? ""
                          : wrap(fmt::format("Blocks that cannot be freed in {}: {}.", where,
                                             fmt::join(counts, ", ")));
}

}  // namespace pagetune
