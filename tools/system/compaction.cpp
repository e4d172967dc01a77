// SPDX-License-Identifier: GPL-2.0-only
#include "system/compaction.hpp"

#include <fmt/format.h>
#include <linux/pagetune.h>
#include <unistd.h>

#include <cstring>

#include "model/text.hpp"
#include "system/machine.hpp"
#include "system/pagesets.hpp"
#include "system/process.hpp"
#include "system/terminal.hpp"

namespace pagetune {
namespace {

// By node, from the kernel's own count.
std::map<Id, std::int64_t> count_free_blocks(const std::vector<ZoneBlocks>& map) {
    std::map<Id, std::int64_t> blocks;
    for (const auto& area : read_buddyinfo())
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

std::uint64_t pages_moved_so_far() {
    return find_counter(read_vmstat(), "pgmigrate_success").value_or(0);
}

struct Run {
    Netlink& module;
    const CompactionGoal& goal;
    Consent consent;
    Candidates left;
    Clock::time_point deadline;
    CompactionResult result;
    std::uint64_t spent = 0;
    Progress progress;
};

std::uint32_t evacuate(Run& run, const Step& step, std::span<const Step> upcoming) {
    auto request = request_with(PAGETUNE_CMD_EVACUATE, run.consent);
    request.u64(PAGETUNE_A_PFN, step.pfn);
    for (const auto& later : upcoming)
        request.u64(PAGETUNE_A_UPCOMING, later.pfn);
    try {
        return run.module.call(request).u32(PAGETUNE_A_OUTCOME);
    } catch (const Error& error) {
        if (error.code != ECONNABORTED)
            throw;
        return PAGETUNE_OUTCOME_BUSY;
    }
}

// Returns false when it had to stop.
bool try_plan(Run& run, const std::vector<Step>& plan) {
    std::span<const Step> unannounced = plan;
    std::set<std::uint64_t> tried;
    for (const auto& step : plan) {
        if (interrupted() || Clock::now() > run.deadline) {
            run.result.stopped_by = interrupted() ? "signal" : "timeout";
            return false;
        }
        auto& room = run.left.room[step.zone];
        const auto upcoming =
            unannounced.first(std::min<std::size_t>(unannounced.size(), PAGETUNE_MAX_UPCOMING));
        unannounced = unannounced.subspan(upcoming.size());
        const auto outcome = evacuate(run, step, upcoming);
        tried.insert(step.pfn);
        run.result.tried++;
        run.result.won += outcome == PAGETUNE_OUTCOME_WON ? 1 : 0;
        if (outcome == PAGETUNE_OUTCOME_WON || outcome == PAGETUNE_OUTCOME_BUSY)
            run.spent += step.pages;
        if (outcome == PAGETUNE_OUTCOME_LOW_MEMORY)
            room = 0;
        else if (outcome == PAGETUNE_OUTCOME_WON && room > 0)
            room--;
        run.progress.show(fmt::format("Won {} of {} blocks; tried {}", run.result.won,
                                      run.goal.blocks, run.result.tried));
    }
    std::erase_if(run.left.steps, [&](const Step& step) { return tried.contains(step.pfn); });
    return true;
}

Path pool_file(Id node, unsigned order) {
    const auto size = fmt::format("hugepages/hugepages-{}kB/nr_hugepages",
                                  (std::uint64_t{1} << order) * getpagesize() / 1024);
    const Path of_node = fmt::format("/sys/devices/system/node/node{}", node);
    return (path_exists(of_node) ? of_node : "/sys/kernel/mm") / size;
}

}  // namespace

std::vector<ZoneBlocks> read_blocks(Netlink& module, const Selection& zones) {
    Request request(PAGETUNE_CMD_BLOCK_GET);
    put_target(request, zones);
    std::vector<ZoneBlocks> map;
    for (const auto& reply : module.dump(request)) {
        const Attributes stretch(reply.bytes(PAGETUNE_A_BLOCKS));
        ZoneBlocks zone{stretch.u32(PAGETUNE_A_BLOCKS_NODE), stretch.text(PAGETUNE_A_BLOCKS_ZONE),
                        stretch.u32(PAGETUNE_A_BLOCKS_ORDER), stretch.u64(PAGETUNE_A_BLOCKS_PFN),
                        stretch.u64(PAGETUNE_A_BLOCKS_HIGH_WATERMARK)};
        if (map.empty() || map.back().node != zone.node || map.back().zone != zone.zone)
            map.push_back(zone);
        for (auto records = stretch.bytes(PAGETUNE_A_BLOCKS_RECORDS);
             records.size() >= sizeof(Block); records = records.subspan(sizeof(Block))) {
            auto& block = map.back().blocks.emplace_back();
            std::memcpy(&block, records.data(), sizeof(Block));
            // A newer module may know more kinds of obstacle.
            block.kind = std::min(block.kind, BlockKind::reserved);
        }
    }
    if (map.empty())
        throw Error(Exit::usage, "the selection matches no zone", "Run pagetune show to see them.");
    return map;
}

void check_evacuation(Netlink& module, const std::vector<ZoneBlocks>& map, Consent consent) {
    for (const auto& zone : map)
        for (std::size_t block = 0; block < zone.blocks.size(); block++)
            if (zone.blocks[block].kind != BlockKind::hole) {
                module.call(request_with(PAGETUNE_CMD_EVACUATE, {consent.force, true})
                                .u64(PAGETUNE_A_PFN, zone.first_pfn + (block << zone.order)));
                return;
            }
}

CompactionResult compact(Netlink& module, const std::vector<ZoneBlocks>& map,
                         const CompactionGoal& goal, Consent consent) {
    Run run{module, goal, consent, find_candidates(map),
            goal.timeout ? Clock::now() + *goal.timeout : Clock::time_point::max()};
    const auto before = count_free_blocks(map);
    const auto moved = pages_moved_so_far();

    // Blocks that fail, and free ones that moved pages break, are made up for with dearer ones.
    const auto missing = [&] {
        return static_cast<std::int64_t>(goal.blocks - run.result.won) -
               (sum(count_free_blocks(map)) - sum(before));
    };
    for (auto blocks = static_cast<std::int64_t>(goal.blocks); blocks > 0; blocks = missing()) {
        const auto plan = plan_compaction(run.left, blocks, goal.most_pages - run.spent);
        if (plan.empty())
            run.result.stopped_by = plan_compaction(run.left, 1).empty() ? "no-room" : "max-pages";
        if (plan.empty() || !try_plan(run, plan))
            break;
    }
    release(module);

    const auto after = count_free_blocks(map);
    run.result.free_before = sum(before);
    run.result.free_after = sum(after);
    run.result.moved_pages = pages_moved_so_far() - moved;
    for (const auto& [node, blocks] : after)
        run.result.gain_by_node[node] = blocks - (before.contains(node) ? before.at(node) : 0);
    return run.result;
}

void check_reserve(const std::vector<ZoneBlocks>& map) {
    if (!path_exists(pool_file(map.front().node, map.front().order)))
        throw Error(Exit::unavailable, "this kernel has no huge pages the size of a block",
                    "Leave out --reserve.");
}

std::uint64_t reserve_huge_pages(Id node, unsigned order, std::uint64_t count) {
    const auto file = pool_file(node, order);
    const auto pool = [&] { return to_number(read_value(file).value_or("")).value_or(0); };
    const auto before = pool();
    write_value(file, fmt::to_string(before + count));
    return std::max(pool(), before) - before;
}

}  // namespace pagetune
