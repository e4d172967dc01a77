// SPDX-License-Identifier: GPL-2.0-only
// Signs that memory runs short, and what the lists have to do with it.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "doctor/diagnosis.hpp"
#include "model/pressure.hpp"

namespace pagetune {
namespace {

using Findings = std::vector<Finding>;

constexpr std::uint64_t bytes_that_matter = 4 << 20;
constexpr std::uint64_t some_stalls = 100;
constexpr std::uint64_t many_stalls = 1000;
constexpr std::uint64_t waiting_us_that_matter = 1'000'000;

void check_kills(const Pressure& pressure, Findings& findings) {
    if (const auto kills = pressure.oom_kills.value_or(0); kills != 0)
        findings.push_back({"oom-kills",
                            Severity::warning,
                            fmt::format("{} since boot, {}.", plural(kills, "OOM kill"),
                                        killed_without_shortage(pressure)
                                            ? "at a cgroup's limit or by sysrq"
                                            : "for lack of memory in the machine or in a cgroup"),
                            "journalctl -k | pagetune explain",
                            {{"oom_kills", kills}}});
}

void check_stalls(const Snapshot& snapshot, const Pressure& pressure, Findings& findings) {
    const auto stalls = pressure.stalls.value_or(0);
    if (stalls < some_stalls || (pressure.some_us && *pressure.some_us < waiting_us_that_matter))
        return;
    const bool for_high_orders = reclaimed_for_high_orders(snapshot.vmstat);
    findings.push_back(
        {"allocation-stalls",
         stalls >= many_stalls ? Severity::warning : Severity::info,
         fmt::format("Since boot allocations have stalled {} to reclaim memory themselves. {}",
                     plural(stalls, "time"),
                     for_high_orders ? "They compacted as often, which points to high orders."
                                     : "Wider watermarks start background reclaim sooner."),
         for_high_orders ? "pagetune frag" : wider_watermarks(snapshot.sysctls),
         {{"stalls", stalls}}});
}

// __alloc_pages_direct_reclaim() drains the lists itself as long as reclaim frees something. So
// they decide a kill only once they hold more than is left above min and in clean cache.
void check_guard(const Snapshot& snapshot, const Pressure& pressure, Findings& findings) {
    if (if_enabled(snapshot, "guard") != nullptr || why_off(snapshot, "guard"))
        return;
    const bool after_kills =
        pressure.oom_kills.value_or(0) != 0 && !killed_without_shortage(pressure);
    const auto bytes = [&](std::uint64_t pages) {
        return format_bytes(pages * snapshot.page_size);
    };
    for (const auto& [id, node] : memory_by_node(snapshot.zones)) {
        const auto left =
            node.free - std::min(node.free, node.min) + clean_cache_pages(snapshot.vmstat);
        if (node.listed * snapshot.page_size < bytes_that_matter || node.listed < left)
            continue;
        findings.push_back(
            {"guard-off",
             after_kills ? Severity::warning : Severity::info,
             fmt::format("Node {} has {} left to allocate or reclaim, and {} on per-CPU lists. The "
                         "kernel can kill for lack of memory while those pages sit there.",
                         id, bytes(left), bytes(node.listed)),
             "pagetune guard on",
             {{"cached_pages", cached_pages(snapshot)}, {"left_pages", left}}});
        return;
    }
}

// Under low the kernel reclaims in the background, and under min allocations stall or fail.
void check_watermarks(const Snapshot& snapshot, const Zone& zone, Findings& findings) {
    const bool under_min = zone.min_watermark != 0 && zone.free_pages <= zone.min_watermark;
    if ((!under_min && zone.free_pages >= zone.low_watermark) ||
        (zone.managed_pages == 0 && !zone.cpus.empty()))
        return;
    // A machine that is full of cache goes under low all day.
    if (!under_min && clean_cache_pages(snapshot.vmstat) > zone.low_watermark)
        return;
    const auto bytes = [&](std::uint64_t pages) {
        return format_bytes(pages * snapshot.page_size);
    };
    Counters evidence = {{"free_pages", zone.free_pages}};
    for (const auto& mark : watermarks_of(zone))
        evidence[mark.name] = mark.pages;
    findings.push_back(
        {"below-watermark", under_min ? Severity::warning : Severity::info,
         fmt::format("{} is free, under the {} watermark of {}, so {}.", bytes(zone.free_pages),
                     under_min ? "min" : "low",
                     bytes(under_min ? zone.min_watermark : zone.low_watermark),
                     under_min ? "allocations here must reclaim, go elsewhere or fail"
                               : "the kernel is reclaiming in the background"),
         "free or add memory; dmesg | pagetune explain shows what has failed", evidence, zone.node,
         zone.name});
}

// However small a part of the zone they are, they matter if they would take it across min,
// and clean cache would not.
void check_lists_near_min(const Snapshot& snapshot, const Zone& zone, Findings& findings) {
    const auto listed = cached_pages(zone);
    const auto distance = std::max(zone.free_pages, zone.min_watermark) -
                          std::min(zone.free_pages, zone.min_watermark);
    if (zone.min_watermark == 0 || zone.free_pages > zone.high_watermark ||
        listed <= distance + clean_cache_pages(snapshot.vmstat) ||
        listed * snapshot.page_size < bytes_that_matter / 4)
        return;
    findings.push_back(
        {"hidden-memory",
         Severity::warning,
         fmt::format("{} sits on per-CPU lists, while the zone is {} {} its min watermark.",
                     format_bytes(listed * snapshot.page_size),
                     format_bytes(distance * snapshot.page_size),
                     zone.free_pages > zone.min_watermark ? "above" : "under"),
         fmt::format("pagetune drain --node {} --zone {}", zone.node, shell_word(zone.name)),
         {{"cached_pages", listed}, {"free_pages", zone.free_pages}, {"min", zone.min_watermark}},
         zone.node,
         zone.name});
}

void check_held_blocks(const Snapshot& snapshot, const Zone& zone, Findings& findings) {
    if (zone.held_pages != 0)
        findings.push_back({"held-blocks",
                            zone.held_pages > zone.free_pages ? Severity::warning : Severity::info,
                            fmt::format("A compaction holds {} of free memory. It goes back when "
                                        "that ends, stands still for 10 s, or memory runs short.",
                                        format_bytes(zone.held_pages * snapshot.page_size)),
                            "wait for pagetune compact, or end it",
                            {{"held_pages", zone.held_pages}},
                            zone.node,
                            zone.name});
}

}  // namespace

// Without the present value, any figure could lower it.
std::string wider_watermarks(const Counters& sysctls) {
    const auto scale = find_counter(sysctls, "watermark_scale_factor");
    if (!scale)
        return "raise vm.watermark_scale_factor";
    return *scale < 500 ? fmt::format("sysctl vm.watermark_scale_factor={}",
                                      std::max<std::uint64_t>(2 * *scale, 100))
                        : "add memory, or use less";
}

void check_shortage(const Snapshot& snapshot, Findings& findings) {
    const auto pressure = pressure_of(snapshot.vmstat, snapshot.psi);
    check_kills(pressure, findings);
    check_stalls(snapshot, pressure, findings);
    check_guard(snapshot, pressure, findings);
    for (const auto* zone : all_zones(snapshot)) {
        if (!has_fallback(snapshot, *zone)) {
            check_watermarks(snapshot, *zone, findings);
            check_lists_near_min(snapshot, *zone, findings);
        }
        check_held_blocks(snapshot, *zone, findings);
    }
}

}  // namespace pagetune
