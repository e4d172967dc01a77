// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/grow_blocks.hpp"

#include <algorithm>

#include "client/blocks.hpp"
#include "jobs/compact.hpp"
#include "system/huge_pool.hpp"

namespace pagetune {
namespace {

constexpr int most_growth_rounds = 3;

bool has_pages_of_one_block(const Growth& growth) {
    const auto& machine = growth.survey.machine;
    return order_of(machine, growth.result.size) ==
           huge_order(machine.page_size, machine.free_areas[0]);
}

Prospect prospect_now(Growth& growth) {
    look_at_free_memory(growth);
    return prospect_of(growth.survey, growth.result.node, growth.result.size).value_or(Prospect());
}

void take_free_blocks(Growth& growth) {
    while (goes_on(growth))
        if (const auto free = prospect_now(growth).free; free == 0 || ask_for(growth, free) == 0)
            return;
}

void take_cheapest_blocks(Growth& growth) {
    const auto& machine = growth.survey.machine;
    if (!goes_on(growth) || !is_on(machine, "compact") || !has_pages_of_one_block(growth) ||
        room_left(growth) == 0)
        return;
    CompactOptions options{
        {IdList{growth.result.node}},
        {std::min(missing(growth), room_left(growth)), growth.budget.value_or(UINT64_MAX)}};
    if (growth.deadline != Clock::time_point::max())
        options.goal.timeout = std::chrono::ceil<Milliseconds>(growth.deadline - Clock::now());
    growth.progress.show("");
    const auto done = compact(growth.context, machine, options).result;
    // Blocks that were won in time are taken after the timeout too.
    auto won = std::min<std::uint64_t>(
        std::max(done.free_after, done.free_before) - done.free_before, options.goal.blocks);
    for (std::uint64_t taken = 1; won > 0 && taken > 0 && !interrupted();
         won -= std::min(won, taken))
        taken = ask_for(growth, won);
    if (done.stopped_by == "max-pages")
        growth.result.stopped_by = done.stopped_by;
}

void explain_shortfall(Growth& growth) {
    look_at_blocks(growth);
    name_obstacles(growth);
    if (const auto more = prospect_now(growth); more.free == 0 && more.costs && more.costs->empty())
        growth.result.stopped_by = "blocked";
}

}  // namespace

// The kernel's reclaim can leave blocks that its compaction passes over, and that ours can empty.
void grow_by_blocks(Growth& growth) {
    auto& result = growth.result;
    for (int round = 0; round < most_growth_rounds; round++) {
        const auto had = result.after;
        result.stopped_by.clear();
        result.obstacles.clear();
        take_free_blocks(growth);
        take_cheapest_blocks(growth);
        take_free_blocks(growth);
        leave_to_kernel(growth);
        if (result.stopped_by == "kernel")
            explain_shortfall(growth);
        if (result.stopped_by != "kernel" || result.after == had)
            return;
    }
}

void look_at_blocks(Growth& growth) {
    if (is_on(growth.survey.machine, "block-map") && has_pages_of_one_block(growth) &&
        has_memory(growth.survey.machine, growth.result.node))
        growth.survey.blocks = read_blocks(growth.context.module, {IdList{growth.result.node}});
}

void name_obstacles(Growth& growth) {
    auto& result = growth.result;
    result.obstacles = count_obstacles(growth.survey.blocks);
    // The pool's own pages are in nobody's way.
    const auto own =
        read_pool(growth.context.host.sys, result.node, result.size).value_or(HugePool());
    auto& huge = result.obstacles[BlockKind::huge];
    huge -= std::min(huge, own.total);
    if (huge == 0)
        result.obstacles.erase(BlockKind::huge);
}

}  // namespace pagetune
