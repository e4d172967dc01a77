// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/forecast.hpp"

#include <algorithm>

#include "jobs/grow_blocks.hpp"
#include "jobs/grow_ranges.hpp"

namespace pagetune {
namespace {

void forecast_moves(Growth& growth) {
    auto& result = growth.result;
    const auto prospect = prospect_of(growth.survey, result.node, result.size).value_or(Prospect());
    result.after += std::min(missing(growth), prospect.from_cma + prospect.free);
    // The costs are the module's, and without it the kernel chooses.
    if (!is_gigantic(growth.survey.machine, result.size) &&
        !is_on(growth.survey.machine, "compact"))
        return;
    for (const auto cost : prospect.costs.value_or(std::vector<std::uint64_t>())) {
        if (missing(growth) > 0 && cost > growth.budget.value_or(cost))
            result.stopped_by = "max-pages";
        if (!goes_on(growth))
            return;
        result.after++;
        result.moved_pages += cost;
        spend(growth, cost);
    }
}

void forecast_ranges(Growth& growth) {
    auto& result = growth.result;
    look_at_ranges(growth);
    const auto most = result.after + room_left(growth);
    forecast_moves(growth);
    if (goes_on(growth))
        result.stopped_by = result.after >= most ? "no-room" : "blocked";
    if (result.stopped_by == "blocked")
        name_blockers(growth);
}

void forecast_blocks(Growth& growth) {
    auto& result = growth.result;
    look_at_free_memory(growth);
    look_at_blocks(growth);
    const auto& map = growth.survey.blocks;
    const auto room = room_left(growth);
    const auto blocks = map.empty() ? room : count_unpinned_blocks(map);
    const auto most = result.after + std::min(room, blocks);
    forecast_moves(growth);
    if (!goes_on(growth))
        return;
    if (!growth.budget)
        result.left_to_kernel = std::min(missing(growth), most - std::min(most, result.after));
    result.after += result.left_to_kernel;
    if (goes_on(growth))
        result.stopped_by = result.after < most ? "max-pages"
                            : blocks < room     ? "blocked"
                                                : "no-room";
    if (result.stopped_by == "blocked")
        name_obstacles(growth);
}

}  // namespace

void forecast_growth(Growth& growth) {
    const auto& machine = growth.survey.machine;
    if (is_gigantic(machine, growth.result.size) && is_on(machine, "range-map"))
        forecast_ranges(growth);
    else
        forecast_blocks(growth);
}

}  // namespace pagetune
