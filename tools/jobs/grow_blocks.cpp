// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/grow_blocks.hpp"

#include <algorithm>

#include "client/blocks.hpp"
#include "jobs/compact.hpp"
#include "jobs/who.hpp"
#include "system/huge_pool.hpp"

namespace pagetune {
namespace {

constexpr int max_growth_rounds = 3;

bool has_pages_of_one_block(const PoolJob& job) {
    const auto& machine = job.survey.machine;
    return order_of(machine, job.result.size) ==
           huge_order(machine.page_size, machine.free_areas[0]);
}

PoolPlan plan_now(PoolJob& job) {
    look_at_free_memory(job);
    return plan_pool(job.survey, job.result.node, job.result.size).value_or(PoolPlan());
}

void take_free_blocks(PoolJob& job) {
    while (goes_on(job))
        if (const auto free = plan_now(job).free; free == 0 || ask_for(job, free) == 0)
            return;
}

void take_cheapest_blocks(PoolJob& job) {
    const auto& machine = job.survey.machine;
    if (!goes_on(job) || !is_on(machine, "compact") || !has_pages_of_one_block(job) ||
        room_left(job) == 0)
        return;
    CompactOptions options{
        {IdList{job.result.node}},
        {std::min(missing(job), room_left(job)), job.budget.value_or(UINT64_MAX)}};
    if (job.deadline != Clock::time_point::max())
        options.goal.timeout = std::chrono::ceil<Milliseconds>(job.deadline - Clock::now());
    job.progress.show("");
    const auto done = compact(job.context, machine, options).result;
    // Blocks that were won in time are taken after the timeout too.
    auto won = std::min<std::uint64_t>(
        std::max(done.free_after, done.free_before) - done.free_before, options.goal.blocks);
    for (std::uint64_t taken = 1; won > 0 && taken > 0 && !interrupted();
         won -= std::min(won, taken))
        taken = ask_for(job, won);
    if (done.stopped_by == Stop::max_pages)
        job.result.stopped_by = done.stopped_by;
}

void explain_shortfall(PoolJob& job) {
    look_at_blocks(job);
    name_obstacles(job);
    if (const auto more = plan_now(job); more.free == 0 && more.costs && more.costs->empty())
        job.result.stopped_by = Stop::blocked;
}

}  // namespace

// The kernel's reclaim can leave blocks that its compaction passes over, and that ours can empty.
void grow_by_blocks(PoolJob& job) {
    auto& result = job.result;
    for (int round = 0; round < max_growth_rounds; round++) {
        const auto had = result.after;
        result.stopped_by = Stop::none;
        result.obstacles.clear();
        result.pinning = {};
        take_free_blocks(job);
        take_cheapest_blocks(job);
        take_free_blocks(job);
        leave_to_kernel(job);
        if (result.stopped_by == Stop::kernel)
            explain_shortfall(job);
        if (result.stopped_by != Stop::kernel || result.after == had)
            return;
    }
}

void look_at_blocks(PoolJob& job) {
    if (is_on(job.survey.machine, "block-map") && has_pages_of_one_block(job) &&
        has_memory(job.survey.machine, job.result.node))
        job.survey.blocks = read_blocks(job.context.module, {IdList{job.result.node}});
}

void name_obstacles(PoolJob& job) {
    auto& result = job.result;
    result.obstacles = count_obstacles(job.survey.blocks);
    result.pinning =
        read_pinning(job.context.module, job.survey.machine, job.survey.blocks, job.context.host);
    // The pool's own pages are in nobody's way.
    const auto own = read_pool(job.context.host.sys, result.node, result.size).value_or(HugePool());
    auto& huge = result.obstacles[BlockKind::huge];
    huge -= std::min(huge, own.total);
    if (huge == 0)
        result.obstacles.erase(BlockKind::huge);
}

}  // namespace pagetune
