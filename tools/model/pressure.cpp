// SPDX-License-Identifier: GPL-2.0-only
#include "model/pressure.hpp"

#include <algorithm>
#include <array>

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

// From the lowest up, as in enum zone_type.
std::ptrdiff_t height_of(const Zone& zone) {
    constexpr std::array names = {"DMA", "DMA32", "Normal", "HighMem", "Movable"};
    return std::ranges::find(names, zone.name) - names.begin();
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

// __alloc_pages_slowpath() follows each direct reclaim with direct compaction. That counts a
// compact_stall only above order 0, and not if it is skipped for lack of free pages.
bool reclaimed_for_high_orders(const Counters& vmstat) {
    const auto stalls = over_zones(vmstat, "allocstall").value_or(0);
    return stalls != 0 && find_counter(vmstat, "compact_stall") >= stalls;
}

// __alloc_pages_may_oom() comes only after direct reclaim. A cgroup's counts no allocstall.
bool killed_without_shortage(const Pressure& pressure) {
    return pressure.oom_kills.value_or(0) != 0 && pressure.stalls == 0U;
}

std::uint64_t clean_cache_pages(const Counters& vmstat) {
    const auto pages = [&](const char* name) { return find_counter(vmstat, name).value_or(0); };
    const auto cache = pages("nr_active_file") + pages("nr_inactive_file");
    return cache - std::min(cache, pages("nr_dirty") + pages("nr_writeback"));
}

std::map<Id, NodeMemory> memory_by_node(const std::vector<Zone>& zones) {
    std::map<Id, NodeMemory> nodes;
    for (const auto& zone : zones) {
        auto& node = nodes[zone.node];
        node.managed += zone.managed_pages;
        node.free += zone.free_pages;
        node.listed += cached_pages(zone);
        node.min += zone.min_watermark;
        node.high += std::max(zone.high_watermark, zone.low_watermark);
    }
    return nodes;
}

// kswapd overshoots the high watermark, and lowmem_reserve closes 1/256 of a node by default.
std::uint64_t spare_pages(const NodeMemory& node) {
    return node.free - std::min(node.free, 2 * node.high + node.managed / 256);
}

bool has_fallback(const Snapshot& snapshot, const Zone& zone) {
    return std::ranges::any_of(all_zones(snapshot), [&](const Zone* lower) {
        return lower->node == zone.node && height_of(*lower) < height_of(zone) &&
               lower->high_watermark != 0 &&
               spare_pages({.managed = zone.managed_pages,
                            .free = lower->free_pages,
                            .high = lower->high_watermark}) > zone.high_watermark;
    });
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
