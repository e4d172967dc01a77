// SPDX-License-Identifier: GPL-2.0-only
#include "report/pool.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <numeric>

#include "report/obstacles.hpp"
#include "report/pagesets.hpp"
#include "report/ranges.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

Record pool_record(const Survey& survey, const HugePool& pool) {
    const auto plan = pool.node ? plan_pool(survey, *pool.node, pool.size) : std::nullopt;
    const auto* costs = plan && plan->costs ? &*plan->costs : nullptr;
    return {{"node", "NODE", or_null(pool.node), pool.node ? fmt::to_string(*pool.node) : "all"},
            {"size", "SIZE", pool.size, format_size(pool.size)},
            {"total", "TOTAL", pool.total},
            {"free", "FREE", pool.free},
            {"reserved", "RESERVED", or_null(pool.reserved)},
            {"surplus", "SURPLUS", pool.surplus},
            {"zeroed", "ZEROED", or_null(pool.zeroed)},
            {"more_at_no_cost", "MORE", plan ? Json(plan->free) : Json()},
            {"more_by_moving", "BY MOVING", costs != nullptr ? Json(costs->size()) : Json()},
            {"pages_to_move", "COST",
             costs != nullptr ? Json(std::reduce(costs->begin(), costs->end())) : Json()},
            {"more_from_cma", "CMA", plan && plan->from_cma > 0 ? Json(plan->from_cma) : Json()}};
}

std::string resizing_text(const Snapshot& machine, const PoolResult& result, bool dry_run) {
    auto text =
        change_line(fmt::format("node {}, pages of {}", result.node, format_size(result.size)),
                    fmt::to_string(result.before), fmt::to_string(result.after));
    if (result.freed_pages > 0)
        text += fmt::format("{} {}.\n", dry_run ? "Would free" : "Freed",
                            plural(result.freed_pages, "idle page"));
    if (result.after > result.before || result.stopped_by != Stop::none)
        text += fmt::format("{} {}.\n", dry_run ? "Would move" : "Moved",
                            plural(result.moved_pages, "page"));
    if (result.left_to_kernel > 0)
        text += wrap(fmt::format(
            "Left to the kernel's own search, which may reclaim, move many pages and fail: {}.",
            plural(result.left_to_kernel, "page")));
    if (result.surplus > 0)
        text += wrap(fmt::format("In use or reserved, and so kept as surplus until freed: {}.",
                                 plural(result.surplus, "page")));
    if (result.stopped_by != Stop::none)
        text +=
            wrap(fmt::format("That is not the {} wanted: {}.", result.wanted, why_short(result)));
    if (!result.obstacles.empty())
        text += obstacles_text(result.obstacles, fmt::format("node {}", result.node)) +
                pinning_text(result.pinning, 5);
    else if (result.stopped_by == Stop::blocked || !result.blocked.empty())
        text += ranges_text(result.blocked, machine.page_size) + what_would_help(result.blocked);
    return text;
}

}  // namespace

std::string why_short(const PoolResult& result) {
    static const std::map<Stop, const char*> reasons = {
        {Stop::signal, "a signal stopped it"},
        {Stop::timeout, "--timeout stopped it"},
        {Stop::max_pages, "--max-pages stopped it"},
        {Stop::no_room, "the node has no more memory to spare, even without its page cache"},
        {Stop::blocked, "no other range can be emptied"},
        {Stop::busy, "pages that seemed movable would not move; it may work later"},
        {Stop::kernel, "the kernel's own reclaim and compaction found no further page"}};
    if (result.after > result.wanted && result.stopped_by == Stop::kernel)
        return "the kernel kept more pages than it was asked to";
    if (result.stopped_by == Stop::blocked && !result.obstacles.empty())
        return "no other block can be emptied";
    return reasons.at(result.stopped_by);
}

Report pools_report(const Survey& survey, const std::vector<HugePool>& pools) {
    Records records;
    for (const auto& pool : pools)
        records.push_back(pool_record(survey, pool));
    const auto list = json_of(records);
    const bool zeroing = survey.machine.hugeclear && survey.machine.hugeclear->zeroing;
    const Json json = {{"page_size", survey.machine.page_size},
                       {"has_map", survey.why_no_map.empty()},
                       {"zeroing", zeroing},
                       {"pools", list},
                       {"pinned_by", pinning_json(survey.pinning)}};
    const bool has_more = std::ranges::any_of(
        list, [](const Json& pool) { return !pool["more_at_no_cost"].is_null(); });
    return {
        json,
        table_of(records) + (zeroing ? "Zeroing is on.\n" : "") +
            (has_more ? wrap("MORE could be had from free memory, and further ones BY MOVING as "
                             "many pages as COST says and dropping clean page cache. "
                             "All sizes draw on the same memory.") +
                            page_size_note(survey.machine)
                      : "") +
            (survey.why_no_map.empty()
                 ? pinning_text(survey.pinning, 0)
                 : wrap(fmt::format("There is no map, so no costs: {}.", survey.why_no_map)))};
}

Report resize_report(const Snapshot& machine, std::uint64_t size, std::uint64_t pages,
                     const std::vector<PoolResult>& results, bool dry_run) {
    Json nodes = Json::array();
    std::string text;
    std::uint64_t total = 0;
    for (const auto& result : results) {
        nodes.push_back({{"node", result.node},
                         {"before", result.before},
                         {"after", result.after},
                         {"surplus", result.surplus},
                         {"freed_pages", result.freed_pages},
                         {"moved_pages", result.moved_pages},
                         {"left_to_kernel", result.left_to_kernel},
                         {"stopped_by", stop_json(result.stopped_by)},
                         {"blocked_ranges", ranges_json(result.blocked, machine.page_size)},
                         {"obstacles", obstacles_json(result.obstacles)},
                         {"pinned_by", pinning_json(result.pinning)}});
        text += resizing_text(machine, result, dry_run);
        total += result.after;
    }
    text += fmt::format("Total of {}: {}, {}; wanted {} for each node.\n",
                        plural(results.size(), "node"), plural(total, "page"),
                        format_bytes(total * size), pages);
    return {{{"dry_run", dry_run},
             {"size", size},
             {"wanted_pages", pages},
             {"total_pages", total},
             {"total_bytes", total * size},
             {"nodes", nodes}},
            text + dry_run_note(dry_run)};
}

Report zeroing_report(const Snapshot& machine, const std::vector<Zeroing>& results, bool dry_run) {
    Records all;
    Records filled;
    for (const auto& [node, size, bytes] : results) {
        const auto pool = find_pool(machine.pools, node, size);
        all.push_back(
            {{"node", "NODE", node},
             {"size", "SIZE", size, format_size(size)},
             {"free", "FREE", pool.free},
             {"zeroed", "ZEROED", or_null(pool.zeroed)},
             {"written_bytes", dry_run ? "TO WRITE" : "WRITTEN", bytes, format_bytes(bytes)}});
        if (pool.total > 0 || bytes > 0)
            filled.push_back(all.back());
    }
    return {{{"dry_run", dry_run}, {"pools", json_of(all)}},
            (filled.empty() ? "The pools are empty; pagetune pool set fills them.\n"
                            : table_of(filled)) +
                dry_run_note(dry_run)};
}

}  // namespace pagetune
