// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/compact.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "client/blocks.hpp"
#include "client/state.hpp"
#include "system/available.hpp"
#include "system/huge_pool.hpp"
#include "system/process_table.hpp"
#include "system/terminal.hpp"

namespace pagetune {
namespace {

constexpr Milliseconds kswapd_wait(100);
constexpr int max_kswapd_waits = 10;
constexpr int max_surveys = 3;

// By node, from the kernel's own count.
std::map<Id, std::int64_t> count_free_blocks(const Host& host, const std::vector<ZoneBlocks>& map) {
    std::map<Id, std::int64_t> blocks;
    for (const auto& area : read_buddyinfo(host))
        for (const auto& zone : map)
            if (zone.node == area.node && zone.zone == area.zone)
                blocks[zone.node] += pages_from_order(area, zone.order) >> zone.order;
    return blocks;
}

std::int64_t sum(const std::map<Id, std::int64_t>& by_node) {
    std::int64_t total = 0;
    for (const auto& [node, blocks] : by_node)
        total += blocks;
    return total;
}

struct Run {
    const Context& context;
    const CompactionGoal& goal;
    MovableBlocks left;
    Clock::time_point deadline;
    CompactionResult result;
    std::uint64_t spent = 0;
    std::int64_t held = 0;  // wins that the module has yet to give back
    int waits = 0;          // for kswapd, since the last win
    Progress progress;
};

void release_wins(Run& run) {
    release(run.context.module);
    run.held = 0;
}

// With the page cache full a zone stays at its watermarks, where the module holds next to nothing.
// The wins that go back are free memory, by as much as they held of the cache.
void make_room(Run& run, std::uint32_t zone) {
    const auto drops_cache = [&](const Step& step) { return step.zone == zone && step.cache > 0; };
    if (run.held > 0)
        release_wins(run);
    else if (std::ranges::any_of(run.left.steps, drops_cache) && run.waits++ < max_kswapd_waits)
        sleep_until(Clock::now() + kswapd_wait);
    else
        run.left.room[zone].blocks = 0;
}

// Returns false when it had to stop.
bool try_plan(Run& run, const std::vector<Step>& plan) {
    std::span<const Step> unannounced = plan;
    std::set<std::uint64_t> tried;
    for (const auto& step : plan) {
        if (interrupted() || Clock::now() > run.deadline) {
            run.result.stopped_by = interrupted() ? Stop::signal : Stop::timeout;
            return false;
        }
        const auto upcoming =
            unannounced.first(std::min<std::size_t>(unannounced.size(), PAGETUNE_MAX_UPCOMING));
        unannounced = unannounced.subspan(upcoming.size());
        const auto outcome = evacuate(run.context.module, step, upcoming, run.context.flags);
        if (outcome == PAGETUNE_OUTCOME_GIVEN_BACK) {
            run.result.stopped_by = Stop::given_back;
            return false;
        }
        if (outcome == PAGETUNE_OUTCOME_LOW_MEMORY) {
            make_room(run, step.zone);
            break;
        }
        tried.insert(step.pfn);
        run.result.tried++;
        if (outcome == PAGETUNE_OUTCOME_WON || outcome == PAGETUNE_OUTCOME_BUSY)
            run.spent += step.pages;
        if (outcome == PAGETUNE_OUTCOME_WON) {
            use_room(run.left.room[step.zone], step);
            run.result.won++;
            run.held++;
            run.waits = 0;
        }
        run.progress.show(fmt::format("Emptied {} of {} blocks; tried {}", run.result.won,
                                      run.goal.blocks, run.result.tried));
    }
    std::erase_if(run.left.steps, [&](const Step& step) { return tried.contains(step.pfn); });
    return true;
}

// Blocks that fail, and free ones that moved pages break, are made up for with dearer ones.
// It ends by giving every win back.
void win_until(Run& run, const std::vector<ZoneBlocks>& map, std::int64_t free_blocks) {
    const auto missing = [&] {
        return free_blocks - sum(count_free_blocks(run.context.host, map)) - run.held;
    };
    for (auto blocks = missing(); blocks > 0; blocks = missing()) {
        const auto plan = plan_compaction(run.left, blocks, run.goal.max_pages - run.spent);
        if (plan.empty())
            run.result.stopped_by =
                plan_compaction(run.left, 1).empty() ? Stop::no_room : Stop::max_pages;
        if (plan.empty() || !try_plan(run, plan))
            break;
    }
    release_wins(run);
}

bool has_cache(const std::vector<ZoneBlocks>& map) {
    return std::ranges::any_of(map, [](const ZoneBlocks& zone) {
        return std::ranges::any_of(zone.blocks, [](const Block& block) { return block.cache > 0; });
    });
}

// Stops at the goal, at a limit, or at a signal.
CompactionResult win_blocks(const Context& context, std::vector<ZoneBlocks> map,
                            const CompactionGoal& goal,
                            const std::function<std::vector<ZoneBlocks>()>& survey) {
    const auto& host = context.host;
    Run run{context, goal, find_movable_blocks(map),
            goal.timeout ? Clock::now() + *goal.timeout : Clock::time_point::max()};
    const auto before = count_free_blocks(host, map);
    const auto moved = pages_moved_so_far(host);
    const auto wanted = sum(before) + static_cast<std::int64_t>(goal.blocks);
    win_until(run, map, wanted);
    // Wins that went back to make room take moved pages, and kswapd frees cache meanwhile. So with
    // a full page cache the map is out of date when its steps run out.
    for (std::uint64_t surveys = 1, won = 0;
         surveys < max_surveys && run.result.stopped_by == Stop::no_room && has_cache(map) &&
         std::exchange(won, run.result.won) < run.result.won;
         surveys++) {
        map = survey();
        run.left = find_movable_blocks(map);
        run.result.stopped_by = Stop::none;
        run.waits = 0;
        win_until(run, map, wanted);
    }
    // The kernel's next refill of a list can break a block as soon as it is back.
    if (run.result.stopped_by == Stop::none && sum(count_free_blocks(host, map)) < wanted)
        win_until(run, map, wanted);

    const auto after = count_free_blocks(host, map);
    if (run.result.stopped_by == Stop::no_room)
        run.result.obstacles = count_obstacles(map);
    run.result.free_before = sum(before);
    run.result.free_after = sum(after);
    run.result.moved_pages = pages_moved_so_far(host) - moved;
    for (const auto& [node, blocks] : after)
        run.result.gain_by_node[node] = blocks - (before.contains(node) ? before.at(node) : 0);
    return run.result;
}

std::uint64_t reserve(const Host& host, const CompactionResult& result, const CompactionGoal& goal,
                      std::uint64_t size) {
    std::uint64_t reserved = 0;
    for (const auto& [node, gain] : result.gain_by_node)
        if (gain > 0 && reserved < goal.blocks)
            reserved += grow_pool(host.sys, node, size,
                                  std::min<std::uint64_t>(gain, goal.blocks - reserved));
    return reserved;
}

void check_reserve(const Host& host, const Compaction& compaction, std::uint64_t size) {
    const auto& [goal, map, plan, result] = compaction;
    std::vector<PoolTarget> pages;
    for (const auto& step : plan_compaction(find_movable_blocks(map), goal.blocks, goal.max_pages))
        if (step.gains)
            pages.push_back({.node = map[step.zone].node, .size = size, .wanted = 1});
    check_margin(read_available(host), pages);
}

// Moving a page flushes the TLB of each CPU whose task maps it, which no shield can prevent.
void spare_tasks_on(const IdList& cpus, std::vector<ZoneBlocks>& map) {
    std::set<std::uint32_t> processes;
    for (const auto& task : list_tasks())
        if (!task.is_kernel && cpus.contains(task.cpu))
            processes.insert(task.pid);
    for (const auto pid : processes)
        if (!interrupted())
            visit_frames(pid, [&](std::uint64_t pfn) { spare_block(map, pfn); });
}

}  // namespace

Compaction compact(const Context& context, const Snapshot& machine, const CompactOptions& options) {
    select(machine, options.where);
    if (!context.flags.dry_run)
        catch_interrupts();
    Compaction compaction{options.goal, read_blocks(context.module, options.where)};
    auto& [goal, map, plan, result] = compaction;
    const auto size = machine.page_size << map.front().order;
    if (options.bytes)
        goal.blocks = std::min((*options.bytes - 1) / size + 1, max_blocks);
    check_evacuation(context.module, map, context.flags);
    if (options.reserve && !read_pool(context.host.sys, map.front().node, size))
        throw Error(Exit::unavailable, "this kernel has no huge pages the size of a block",
                    "Leave out --reserve.");
    const auto sparing = [&](std::vector<ZoneBlocks> blocks) {
        if (!context.flags.force && !machine.topology.isolated.empty())
            spare_tasks_on(machine.topology.isolated, blocks);
        return blocks;
    };
    map = sparing(std::move(map));
    if (options.reserve && !options.allow_large)
        check_reserve(context.host, compaction, size);
    if (context.flags.dry_run) {
        plan = plan_compaction(find_movable_blocks(map), goal.blocks, goal.max_pages);
        return compaction;
    }

    result = win_blocks(context, map, goal,
                        [&] { return sparing(read_blocks(context.module, options.where)); });
    if (options.reserve)
        result.reserved = interrupted() ? 0 : reserve(context.host, result, goal, size);
    return compaction;
}

bool reached_goal(const Compaction& compaction) {
    const auto& [goal, map, plan, result] = compaction;
    return result.reserved
               ? *result.reserved >= goal.blocks
               : std::cmp_greater_equal(result.free_after - result.free_before, goal.blocks);
}

}  // namespace pagetune
