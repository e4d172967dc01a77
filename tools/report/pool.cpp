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

struct Outlook {
    std::optional<std::uint64_t> free;
    std::optional<std::uint64_t> by_moving;
    std::optional<std::uint64_t> cost;
    std::optional<std::uint64_t> from_cma;
};

Outlook outlook_of(const Survey& survey, const HugePool& pool) {
    const auto prospect = pool.node ? prospect_of(survey, *pool.node, pool.size) : std::nullopt;
    if (!prospect)
        return {};
    if (!prospect->costs)
        return {prospect->free};
    return {prospect->free, prospect->costs->size(),
            std::reduce(prospect->costs->begin(), prospect->costs->end()),
            prospect->from_cma > 0 ? std::optional(prospect->from_cma) : std::nullopt};
}

std::string count_cell(std::optional<std::uint64_t> count) {
    return count ? fmt::to_string(*count) : "";
}

std::string resizing_text(const Snapshot& machine, const Resizing& result, bool dry_run) {
    auto text =
        change_line(fmt::format("node {}, pages of {}", result.node, format_size(result.size)),
                    fmt::to_string(result.before), fmt::to_string(result.after));
    if (result.freed_pages > 0)
        text += fmt::format("{} {}.\n", dry_run ? "Would free" : "Freed",
                            plural(result.freed_pages, "idle page"));
    if (result.after > result.before || !result.stopped_by.empty())
        text += fmt::format("{} {}.\n", dry_run ? "Would move" : "Moved",
                            plural(result.moved_pages, "page"));
    if (result.left_to_kernel > 0)
        text += wrap(fmt::format(
            "Left to the kernel's own search, which may reclaim, move many pages and fail: {}.",
            plural(result.left_to_kernel, "page")));
    if (result.surplus > 0)
        text += wrap(fmt::format("In use or reserved, and so kept as surplus until freed: {}.",
                                 plural(result.surplus, "page")));
    if (!result.stopped_by.empty())
        text +=
            wrap(fmt::format("That is not the {} wanted: {}.", result.wanted, why_short(result)));
    if (!result.obstacles.empty())
        text += obstacles_text(result.obstacles, fmt::format("node {}", result.node));
    else if (result.stopped_by == "blocked" || !result.blocked.empty())
        text += ranges_text(result.blocked, machine.page_size) + what_would_help(result.blocked);
    return text;
}

}  // namespace

std::string why_short(const Resizing& result) {
    static const std::map<std::string_view, const char*> reasons = {
        {"signal", "a signal stopped it"},
        {"timeout", "--timeout stopped it"},
        {"max-pages", "--max-pages stopped it"},
        {"no-room", "the node has no more memory to spare, even without its page cache"},
        {"blocked", "no other range can be emptied"},
        {"busy", "pages that seemed movable would not move; it may work later"},
        {"kernel", "the kernel's own reclaim and compaction found no further page"}};
    if (result.after > result.wanted && result.stopped_by == "kernel")
        return "the kernel kept more pages than it was asked to";
    if (result.stopped_by == "blocked" && !result.obstacles.empty())
        return "no other block can be emptied";
    return reasons.at(result.stopped_by);
}

std::string pools_report(const Survey& survey, const std::vector<HugePool>& pools, Format format) {
    Json list = Json::array();
    std::vector<Row> rows = {{"NODE", "SIZE", "TOTAL", "FREE", "RESERVED", "SURPLUS", "ZEROED",
                              "MORE", "BY MOVING", "COST", "CMA"}};
    for (const auto& pool : pools) {
        const auto more = outlook_of(survey, pool);
        list.push_back({{"node", or_null(pool.node)},
                        {"size", pool.size},
                        {"total", pool.total},
                        {"free", pool.free},
                        {"reserved", or_null(pool.reserved)},
                        {"surplus", pool.surplus},
                        {"zeroed", or_null(pool.zeroed)},
                        {"more_at_no_cost", or_null(more.free)},
                        {"more_by_moving", or_null(more.by_moving)},
                        {"pages_to_move", or_null(more.cost)},
                        {"more_from_cma", or_null(more.from_cma)}});
        rows.push_back({pool.node ? fmt::to_string(*pool.node) : "all", format_size(pool.size),
                        fmt::to_string(pool.total), fmt::to_string(pool.free),
                        count_cell(pool.reserved), fmt::to_string(pool.surplus),
                        count_cell(pool.zeroed), count_cell(more.free), count_cell(more.by_moving),
                        count_cell(more.cost), count_cell(more.from_cma)});
    }
    const bool zeroing = survey.machine.hugeclear && survey.machine.hugeclear->zeroing;
    if (format == Format::json)
        return json_document({{"page_size", survey.machine.page_size},
                              {"has_map", survey.why_no_map.empty()},
                              {"zeroing", zeroing},
                              {"pools", list}});
    const bool has_more = std::ranges::any_of(
        list, [](const Json& pool) { return !pool["more_at_no_cost"].is_null(); });
    return format_table("rrrrrrrrrrr", rows) + (zeroing ? "Zeroing is on.\n" : "") +
           (has_more ? wrap("MORE could be had from free memory, and further ones BY MOVING as "
                            "many pages as COST says and dropping clean page cache. "
                            "All sizes draw on the same memory.") +
                           page_size_note(survey.machine)
                     : "") +
           (survey.why_no_map.empty()
                ? ""
                : wrap(fmt::format("There is no map, so no costs: {}.", survey.why_no_map)));
}

std::string resize_report(const Snapshot& machine, std::uint64_t size, std::uint64_t pages,
                          const std::vector<Resizing>& results, bool dry_run, Format format) {
    Json nodes = Json::array();
    std::string text;
    std::uint64_t total = 0;
    for (const auto& result : results) {
        nodes.push_back(
            {{"node", result.node},
             {"before", result.before},
             {"after", result.after},
             {"surplus", result.surplus},
             {"freed_pages", result.freed_pages},
             {"moved_pages", result.moved_pages},
             {"left_to_kernel", result.left_to_kernel},
             {"stopped_by", result.stopped_by.empty() ? Json() : Json(result.stopped_by)},
             {"blocked_ranges", ranges_json(result.blocked, machine.page_size)},
             {"obstacles", obstacles_json(result.obstacles)}});
        text += resizing_text(machine, result, dry_run);
        total += result.after;
    }
    text += fmt::format("Total of {}: {}, {}; wanted {} for each node.\n",
                        plural(results.size(), "node"), plural(total, "page"),
                        format_bytes(total * size), pages);
    return format == Format::text ? text + dry_run_note(dry_run)
                                  : json_document({{"dry_run", dry_run},
                                                   {"size", size},
                                                   {"wanted_pages", pages},
                                                   {"total_pages", total},
                                                   {"total_bytes", total * size},
                                                   {"nodes", nodes}});
}

std::string zeroing_report(const Snapshot& machine, const std::vector<Zeroing>& results,
                           bool dry_run, Format format) {
    Json list = Json::array();
    std::vector<Row> rows = {{"NODE", "SIZE", "FREE", "ZEROED", dry_run ? "TO WRITE" : "WRITTEN"}};
    for (const auto& [node, size, bytes] : results)
        for (const auto& pool : machine.pools) {
            if (pool.node != node || pool.size != size)
                continue;
            list.push_back({{"node", node},
                            {"size", size},
                            {"free", pool.free},
                            {"zeroed", or_null(pool.zeroed)},
                            {"written_bytes", bytes}});
            if (pool.total > 0 || bytes > 0)
                rows.push_back({fmt::to_string(node), format_size(size), fmt::to_string(pool.free),
                                count_cell(pool.zeroed), format_bytes(bytes)});
        }
    if (format == Format::json)
        return json_document({{"dry_run", dry_run}, {"pools", list}});
    return (rows.size() > 1 ? format_table("rrrrr", rows)
                            : "The pools are empty; pagetune pool set fills them.\n") +
           dry_run_note(dry_run);
}

}  // namespace pagetune
