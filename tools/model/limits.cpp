// SPDX-License-Identifier: GPL-2.0-only
#include "model/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"

namespace pagetune {
namespace {

auto fit_of(const Rule& rule, const Zone& zone) {
    return pt_zone_fit({rule.batch.value_or(0), rule.high.value_or(0)}, !rule.where.zones.empty(),
                       zone.kernel ? zone.kernel->batch : UINT32_MAX, zone.managed_pages);
}

}  // namespace

bool rule_reaches(const Rule& rule, const Zone& zone) {
    return selects_zone(rule.where, zone.node, zone.name) && fit_of(rule, zone) == PT_ZONE_FITS;
}

void check_fit(const Snapshot& machine, const Rule& rule, std::string_view what) {
    auto zones = filter(machine, rule.where).zones;
    if (zones.empty())
        return;
    // Every zone that is named must fit. Of the others, one is enough.
    std::ranges::sort(zones, {}, &Zone::managed_pages);
    const auto& zone = rule.where.zones.empty() ? zones.back() : zones.front();
    if (fit_of(rule, zone) != PT_ZONE_TOO_SMALL)
        return;
    const auto most = pt_list_ceiling(zone.managed_pages);
    throw Error(Exit::usage, fmt::format("{} asks for more than an eighth of the zone", what),
                fmt::format("Zone {} of node {} allows a high of at most {} pages ({}).", zone.name,
                            zone.node, most, format_bytes(most * machine.page_size)));
}

std::uint64_t demand_of(const Zone& zone) {
    std::uint64_t pages = 0;
    for (const auto& pageset : zone.cpus)
        pages +=
            std::min<std::uint64_t>(pt_override_demand({pageset.wanted.batch, pageset.wanted.high}),
                                    pt_list_ceiling(zone.managed_pages));
    return pages;
}

}  // namespace pagetune
