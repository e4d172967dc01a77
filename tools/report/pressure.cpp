// SPDX-License-Identifier: GPL-2.0-only
#include "report/pressure.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "report/state.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

Record watermark_record(const Zone& zone, std::uint64_t page_size) {
    const auto above = [&](const char* heading, std::string_view name) {
        for (const auto& mark : watermarks_of(zone))
            if (mark.name == name)
                return Field{nullptr, heading, mark.distance,
                             signed_bytes(mark.distance, page_size)};
        return Field{nullptr, heading};
    };
    return {{"node", "NODE", zone.node},
            {"zone", "ZONE", zone.name},
            {"free_pages", "FREE", zone.free_pages, format_bytes(zone.free_pages * page_size)},
            {"cached_pages", "ON LISTS", cached_pages(zone),
             format_bytes(cached_pages(zone) * page_size)},
            {"watermarks", nullptr, watermarks_json(zone)},
            above("ABOVE MIN", "min"),
            above("ABOVE LOW", "low"),
            above("ABOVE HIGH", "high")};
}

std::string counted(const std::optional<std::uint64_t>& count) {
    return count ? fmt::to_string(*count) : "not counted";
}

std::string waited(const std::optional<std::uint64_t>& microseconds) {
    return microseconds ? format_nanoseconds(1000 * static_cast<double>(*microseconds))
                        : "not counted";
}

}  // namespace

std::string signed_bytes(std::int64_t pages, std::uint64_t page_size) {
    return (pages < 0 ? "-" : "+") + format_bytes(std::abs(pages) * page_size);
}

std::string nearest_watermark(const Zone& zone, std::uint64_t page_size) {
    std::string text;
    for (const auto& mark : watermarks_of(zone))
        if (text.empty() || mark.distance >= 0)
            text = fmt::format("{} {}", mark.name, signed_bytes(mark.distance, page_size));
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

Report shortage_report(const Activity& activity) {
    const auto pressure = pressure_of(activity.vmstat, activity.psi);
    const auto& switches = activity.counted.switches;
    Records zones;
    for (const auto& zone : activity.zones_after)
        zones.push_back(watermark_record(zone, activity.page_size));
    auto json = pressure_json(pressure);
    json["guard"] = switches.contains("guard") ? switch_json(switches.at("guard")) : Json();
    json["zones"] = json_of(zones);
    return {json, table_of(zones) +
                      wrap(fmt::format("Direct reclaim: stalls {}, pages reclaimed {}. OOM kills: "
                                       "{}. Waiting for memory (PSI): some tasks {}, all tasks {}.",
                                       counted(pressure.stalls), counted(pressure.reclaimed_pages),
                                       counted(pressure.oom_kills), waited(pressure.some_us),
                                       waited(pressure.full_us)))};
}

}  // namespace pagetune
