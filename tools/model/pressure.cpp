// SPDX-License-Identifier: GPL-2.0-only
#include "model/pressure.hpp"

namespace pagetune {
namespace {

// Depending on the kernel, a counter stands alone or is split by zone.
std::optional<std::uint64_t> over_zones(const Counters& vmstat, const std::string& name) {
    std::optional<std::uint64_t> sum;
    for (const auto* zone : {"", "_dma", "_dma32", "_normal", "_high", "_movable", "_device"})
        if (const auto count = find_counter(vmstat, name + zone))
            sum = sum.value_or(0) + *count;
    return sum;
}

}  // namespace

Pressure pressure_of(const Counters& vmstat, const Counters& psi) {
    return {over_zones(vmstat, "allocstall"),
            over_zones(vmstat, "pgscan_direct"),
            over_zones(vmstat, "pgsteal_direct"),
            find_counter(vmstat, "oom_kill"),
            find_counter(psi, "some"),
            find_counter(psi, "full")};
}

std::vector<Watermark> watermarks_of(const Zone& zone) {
    std::vector<Watermark> marks;
    for (const auto& [name, pages] : {std::pair{"min", zone.min_watermark},
                                      {"low", zone.low_watermark},
                                      {"high", zone.high_watermark}})
        if (pages != 0)
            marks.push_back({name, pages, static_cast<std::int64_t>(zone.free_pages - pages)});
    return marks;
}

}  // namespace pagetune
