// SPDX-License-Identifier: GPL-2.0-only
#include "report/fragmentation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/block_map.hpp"
#include "report/json.hpp"
#include "report/obstacles.hpp"
#include "report/pagesets.hpp"
#include "report/ranges.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

struct ZoneSummary {
    FreeArea area;
    unsigned order = 0;
    std::uint64_t winnable = 0;  // without a map, at most
    // Only with a map.
    std::optional<std::uint64_t> cost;
    std::optional<std::uint64_t> cost_of_tenth;
    Obstacles obstacles;
};

ZoneSummary summarize(const FreeArea& area, const std::vector<ZoneBlocks>& map,
                      std::uint64_t page_size) {
    ZoneSummary summary{area, huge_order(page_size, area)};
    summary.winnable =
        (pages_from_order(area, 0) - pages_from_order(area, summary.order)) >> summary.order;
    for (const auto& zone : map) {
        if (zone.node != area.node || zone.zone != area.zone)
            continue;
        const auto movable = find_movable_blocks({zone});
        const auto plan = plan_compaction(movable, UINT64_MAX);
        summary.order = zone.order;
        summary.winnable = gain_of(plan);
        summary.cost = cost_of(plan);
        summary.cost_of_tenth = cost_of(plan_compaction(movable, (summary.winnable + 9) / 10));
        summary.obstacles = count_obstacles({zone});
    }
    return summary;
}

std::uint64_t free_blocks(const ZoneSummary& zone) {
    return pages_from_order(zone.area, zone.order) >> zone.order;
}

Record area_record(const FreeArea& area, std::uint64_t page_size) {
    const auto pages = pages_from_order(area, 0);
    return {
        {"node", "NODE", area.node},
        {"zone", "ZONE", area.zone},
        {"free_pages", "FREE", pages, (area.capped ? ">" : "") + format_bytes(pages * page_size)},
        {"by_order", nullptr, area.by_order},
        {"lower_bound", nullptr, area.capped}};
}

Record zone_record(const ZoneSummary& zone, std::uint64_t page_size) {
    auto record = area_record(zone.area, page_size);
    record.insert(record.end(),
                  {{"block_order", nullptr, zone.order},
                   {"free_blocks", "HUGE BLOCKS", free_blocks(zone)},
                   {"winnable_blocks", "COULD GAIN", zone.winnable,
                    fmt::format("{}{}", zone.cost || zone.area.capped ? "" : "<= ", zone.winnable)},
                   {"pages_to_move", "PAGES TO MOVE", or_null(zone.cost)},
                   {nullptr, "FOR FIRST 10 %", or_null(zone.cost_of_tenth)},
                   {"obstacles", nullptr, zone.cost ? obstacles_json(zone.obstacles) : Json()}});
    return record;
}

std::string orders_table(const std::vector<FreeArea>& areas) {
    std::vector<Row> rows = {{"NODE", "ZONE", "TYPE"}};
    for (const auto& area : areas) {
        auto& row = rows.emplace_back(Row{fmt::to_string(area.node), area.zone, area.type});
        for (const auto count : area.by_order)
            row.push_back(fmt::format("{}{}", area.capped && count >= 100000 ? ">" : "", count));
        while (rows[0].size() < rows.back().size())
            rows[0].push_back(fmt::to_string(rows[0].size() - 3));
    }
    return format_table("rll" + std::string(rows[0].size() - 3, 'r'), rows);
}

const char* explain_stop(Stop reason) {
    switch (reason) {
    case Stop::signal:
        return "a signal stopped it";
    case Stop::timeout:
        return "--timeout stopped it";
    case Stop::max_pages:
        return "--max-pages stopped it";
    case Stop::given_back:
        return "its blocks were taken back, since memory ran short or it stood still";
    case Stop::no_room:
        return "no other block can be emptied into the free memory that is left";
    default:
        return "others took free blocks meanwhile";
    }
}

}  // namespace

Report frag_report(const Survey& survey) {
    const auto& [snapshot, map, ranges, why_no_map, cache_pages, has_cma, pinning] = survey;
    Records zones;
    std::string obstacles;
    for (const auto& area : snapshot.free_areas) {
        const auto zone = summarize(area, map, snapshot.page_size);
        zones.push_back(zone_record(zone, snapshot.page_size));
        obstacles +=
            obstacles_text(zone.obstacles, fmt::format("node {} {}", area.node, area.zone));
    }
    Records types;
    for (const auto& area : snapshot.free_types)
        types.emplace_back(area_record(area, snapshot.page_size))
            .push_back({"type", nullptr, area.type});

    const Json json = {
        {"page_size", snapshot.page_size}, {"has_map", !map.empty()},
        {"zones", json_of(zones)},         {"pinned_by", pinning_json(pinning)},
        {"types", json_of(types)},         {"ranges", ranges_json(ranges, snapshot.page_size)}};
    return {json,
            fmt::format(
                "{}\nFree pieces by order:\n{}{}\n{}{}{}",
                table_of(zones) + obstacles + (pinning.blocks == 0 ? "" : "\n") +
                    pinning_text(pinning, 8),
                orders_table(snapshot.free_areas),
                snapshot.free_types.empty() ? "" : '\n' + orders_table(snapshot.free_types),
                map.empty() ? wrap(fmt::format("There is no map of the blocks, so no costs: {}.",
                                               why_no_map))
                            : block_map_text(map, snapshot.page_size),
                ranges.empty()
                    ? ""
                    : "\nRanges for gigantic pages:\n" + ranges_text(ranges, snapshot.page_size),
                page_size_note(snapshot))};
}

Report plan_report(const std::vector<ZoneBlocks>& map, const std::vector<Step>& plan,
                   const CompactionGoal& goal) {
    Json steps = Json::array();
    std::map<std::uint32_t, std::vector<Step>> by_zone;
    std::uint64_t cache = 0;
    for (const auto& step : plan) {
        cache += step.cache;
        by_zone[step.zone].push_back(step);
        steps.push_back({{"node", map[step.zone].node},
                         {"zone", map[step.zone].zone},
                         {"pfn", step.pfn},
                         {"pages", step.pages},
                         {"cache_pages", step.cache}});
    }
    const Json json = {{"dry_run", true},
                       {"wanted_blocks", goal.blocks},
                       {"planned_blocks", gain_of(plan)},
                       {"pages_to_move", cost_of(plan)},
                       {"cache_pages_to_drop", cache},
                       {"plan", steps}};

    std::vector<Row> rows = {
        {"NODE", "ZONE", "FREE BLOCKS", "PAGES TO MOVE", "LEAST PER BLOCK", "MOST"}};
    for (const auto& [index, own] : by_zone) {
        const std::size_t free =
            std::ranges::count(map[index].blocks, BlockKind::free, &Block::kind);
        const auto [least, most] = std::ranges::minmax(own, {}, &Step::pages);
        rows.push_back({fmt::to_string(map[index].node), map[index].zone,
                        fmt::format("{} -> {}", free, free + gain_of(own)),
                        fmt::to_string(cost_of(own)), fmt::to_string(least.pages),
                        fmt::to_string(most.pages)});
    }
    return {json, (plan.empty() ? "" : format_table("rlrrrr", rows)) +
                      wrap(fmt::format(
                          "Would free {} of {} by moving {} and dropping {} of clean page cache.",
                          gain_of(plan), plural(goal.blocks, "block"),
                          plural(cost_of(plan), "page"), plural(cache, "page"))) +
                      dry_run_note(true)};
}

Report compact_report(const CompactionResult& result, const CompactionGoal& goal) {
    const auto gained = result.free_after - result.free_before;
    const Json json = {{"dry_run", false},
                       {"wanted_blocks", goal.blocks},
                       {"gained_blocks", gained},
                       {"free_blocks_before", result.free_before},
                       {"free_blocks_after", result.free_after},
                       {"tried_blocks", result.tried},
                       {"won_blocks", result.won},
                       {"moved_pages", result.moved_pages},
                       {"reserved_huge_pages", or_null(result.reserved)},
                       {"obstacles", obstacles_json(result.obstacles)},
                       {"stopped_by", stop_json(result.stopped_by)}};

    auto text = fmt::format("Free huge blocks: {} -> {} ({:+} of {} wanted)\n", result.free_before,
                            result.free_after, gained, goal.blocks) +
                wrap(fmt::format("Emptied {} of {} tried, and moved {}. Clean page cache in them "
                                 "may have been dropped.",
                                 result.won, plural(result.tried, "block"),
                                 plural(result.moved_pages, "page")));
    if (result.reserved)
        text += fmt::format("Reserved {}.\n", plural(*result.reserved, "more huge page"));
    if (result.reserved && *result.reserved < goal.blocks && result.free_before > 0)
        text += "pagetune pool set also takes the blocks that were free already.\n";
    if (std::cmp_less(gained, goal.blocks))
        text += wrap(fmt::format("It fell short: {}.", explain_stop(result.stopped_by))) +
                obstacles_text(result.obstacles, "the selected zones");
    return {json, text};
}

}  // namespace pagetune
