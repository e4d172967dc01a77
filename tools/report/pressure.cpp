// SPDX-License-Identifier: GPL-2.0-only
#include "report/pressure.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

Json guard_json(const Guard& guard) {
    return {{"enabled", guard.enabled},
            {"drains", guard.drains},
            {"returned_pages", guard.returned_pages},
            {"kills_averted", guard.kills_averted}};
}

std::string guard_text(const Guard& guard, std::uint64_t page_size) {
    return wrap(fmt::format(
        "The guard is {}: {}, {} ({}) returned, {} averted.", guard.enabled ? "on" : "off",
        plural(guard.drains, "drain"), plural(guard.returned_pages, "page"),
        format_bytes(guard.returned_pages * page_size), plural(guard.kills_averted, "kill")));
}

std::string distance_cell(const Watermark& mark, std::uint64_t page_size) {
    return (mark.distance < 0 ? "-" : "+") + format_bytes(std::abs(mark.distance) * page_size);
}

std::string watermarks_table(const std::vector<Zone>& zones, std::uint64_t page_size) {
    std::vector<Row> rows = {
        {"NODE", "ZONE", "FREE", "ON LISTS", "ABOVE MIN", "ABOVE LOW", "ABOVE HIGH"}};
    for (const auto& zone : zones) {
        std::map<std::string, std::string> cells;
        for (const auto& mark : watermarks_of(zone))
            cells[mark.name] = distance_cell(mark, page_size);
        rows.push_back({fmt::to_string(zone.node), zone.name,
                        format_bytes(zone.free_pages * page_size),
                        format_bytes(cached_pages(zone) * page_size), cells["min"], cells["low"],
                        cells["high"]});
    }
    return zones.empty() ? "" : format_table("rlrrrrr", rows);
}

std::string counted(const std::optional<std::uint64_t>& count) {
    return count ? fmt::to_string(*count) : "not counted";
}

std::string waited(const std::optional<std::uint64_t>& microseconds) {
    return microseconds ? format_nanoseconds(1000 * static_cast<double>(*microseconds))
                        : "not counted";
}

}  // namespace

std::string guard_report(const Guard& guard, std::uint64_t page_size, Format format) {
    return format == Format::json ? json_document(guard_json(guard)) : guard_text(guard, page_size);
}

std::string nearest_watermark(const Zone& zone, std::uint64_t page_size) {
    std::string text;
    for (const auto& mark : watermarks_of(zone))
        if (text.empty() || mark.distance >= 0)
            text = fmt::format("{} {}", mark.name, distance_cell(mark, page_size));
    return text;
}

Json pressure_json(const Pressure& pressure) {
    return {{"direct_reclaim_stalls", or_null(pressure.stalls)},
            {"direct_scanned_pages", or_null(pressure.scanned_pages)},
            {"direct_reclaimed_pages", or_null(pressure.reclaimed_pages)},
            {"oom_kills", or_null(pressure.oom_kills)},
            {"psi_some_us", or_null(pressure.some_us)},
            {"psi_full_us", or_null(pressure.full_us)}};
}

Json shortage_json(const Activity& activity) {
    auto json = pressure_json(pressure_of(activity.vmstat, activity.psi));
    json["guard"] = activity.guard ? guard_json(*activity.guard) : Json();
    json["zones"] = Json::array();
    for (const auto& zone : activity.zones_after)
        json["zones"].push_back({{"node", zone.node},
                                 {"zone", zone.name},
                                 {"free_pages", zone.free_pages},
                                 {"cached_pages", cached_pages(zone)},
                                 {"watermarks", watermarks_json(zone)}});
    return json;
}

std::string shortage_text(const Activity& activity) {
    const auto pressure = pressure_of(activity.vmstat, activity.psi);
    return watermarks_table(activity.zones_after, activity.page_size) +
           wrap(fmt::format("Direct reclaim: stalls {}, pages reclaimed {}. OOM kills: {}. Waiting "
                            "for memory (PSI): some tasks {}, all tasks {}.",
                            counted(pressure.stalls), counted(pressure.reclaimed_pages),
                            counted(pressure.oom_kills), waited(pressure.some_us),
                            waited(pressure.full_us))) +
           (activity.guard ? guard_text(*activity.guard, activity.page_size) : "");
}

}  // namespace pagetune
