// SPDX-License-Identifier: GPL-2.0-only
#include "doctor/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/blocks.hpp"
#include "model/formula.hpp"
#include "model/traits.hpp"

namespace pagetune {
namespace {

using Findings = std::vector<Finding>;

constexpr std::uint64_t mib = 1 << 20;

void check_hidden_memory(const Snapshot& snapshot, Findings& findings) {
    const auto cached = cached_pages(snapshot);
    const auto share = ratio(cached, managed_pages(snapshot));
    const bool hurts = share >= 0.15 || (share >= 0.05 && cached > free_pages(snapshot));
    if (!hurts && (share < 0.02 || cached * snapshot.page_size < 1024 * mib))
        return;
    findings.push_back(
        {"hidden-memory",
         hurts ? Severity::warning : Severity::info,
         fmt::format("{} ({:.0f} % of memory) sits on per-CPU lists, missing from the {} that is "
                     "free.",
                     format_bytes(cached * snapshot.page_size), 100 * share,
                     format_bytes(free_pages(snapshot) * snapshot.page_size)),
         "pagetune drain",
         {{"cached_pages", cached}, {"free_pages", free_pages(snapshot)}}});
}

void check_stranded_pages(const Snapshot& snapshot, Findings& findings) {
    std::map<Id, std::uint64_t> by_cpu;
    for (const auto& zone : snapshot.zones)
        for (const auto& pageset : zone.cpus)
            if (snapshot.topology.isolated.contains(pageset.cpu))
                by_cpu[pageset.cpu] += pageset.count;
    IdList cpus;
    std::uint64_t pages = 0;
    for (const auto& [cpu, count] : by_cpu)
        if (count * snapshot.page_size >= 8 * mib) {
            cpus.insert(cpu);
            pages += count;
        }
    if (!cpus.empty())
        findings.push_back(
            {"stranded-pages",
             Severity::warning,
             fmt::format("{} is stranded on isolated CPUs {}, which nothing drains.",
                         format_bytes(pages * snapshot.page_size), abbreviate_id_list(cpus)),
             "pagetune drain --cpus isolated",
             {{"cached_pages", pages}}});
}

void check_unbounded_lists(const Snapshot& snapshot, const Zone& zone, Findings& findings) {
    const auto modern = traits_of(snapshot).flush_keeps_a_batch;
    const auto found = std::ranges::find_if(zone.cpus, [&](const Pageset& pageset) {
        return pageset.high != 0 && pageset.high_max.value_or(pageset.high) == pageset.batch &&
               modern.value_or(pageset.count > 2 * pageset.high);
    });
    if (found != zone.cpus.end())
        findings.push_back(
            {"unbounded-list",
             Severity::critical,
             fmt::format("high equals batch ({}) on CPU {}, so its list grows without bound.",
                         found->batch, found->cpu),
             fmt::format("pagetune set --node {} --zone {} --high {}", zone.node,
                         shell_word(zone.name), std::uint64_t{6} * found->batch),
             {{"cpu", found->cpu}, {"batch", found->batch}, {"count", found->count}},
             zone.node,
             zone.name});
}

void check_overwrites(const Zone& zone, Findings& findings) {
    const bool steered = std::ranges::any_of(
        zone.cpus, [](const Pageset& pageset) { return pageset.wanted || pageset.bypass; });
    if (steered && zone.overwrites >= 5)
        findings.push_back(
            {"overrides-overwritten",
             Severity::warning,
             fmt::format("The kernel has overwritten the overrides {} times, each time leaving "
                         "them off for a moment. Something writes the watermark or THP knobs, or "
                         "plugs CPUs or memory; watch when, and stop it.",
                         zone.overwrites),
             "pagetune monitor",
             {{"overwrites", zone.overwrites}},
             zone.node,
             zone.name});
}

void check_isolation(const Snapshot& snapshot, Findings& findings) {
    const auto cpus = snapshot.topology.nohz_full - snapshot.topology.domain_isolated;
    if (!cpus.empty() && traits_of(snapshot).nohz_full_is_not_enough)
        findings.push_back(
            {"nohz-without-isolation",
             Severity::warning,
             fmt::format("CPUs {} are nohz_full but in a scheduling domain, so this kernel still "
                         "queues its memory housekeeping on them.",
                         abbreviate_id_list(cpus)),
             fmt::format("boot with isolcpus=domain,{}", format_id_list(cpus)),
             {{"cpus", cpus.size()}}});
}

void check_switches(const Snapshot& snapshot, Findings& findings) {
    if (numa_stat_enabled(snapshot) == false)
        findings.push_back({"numa-stat-off",
                            Severity::info,
                            "NUMA statistics are off, so numastat and exporters show zeros.",
                            "pagetune numa-stat on",
                            {{"numa_stat", 0}}});
    const auto& clearing = snapshot.hugeclear;
    if (clearing && clearing->clears_twice && clearing->mode != "auto")
        findings.push_back(
            {"double-clear",
             Severity::info,
             "With init_on_alloc this kernel clears each transparent huge page twice.",
             "pagetune hugeclear auto",
             {{"thp_fault_alloc", find_counter(snapshot.vmstat, "thp_fault_alloc").value_or(0)}}});
}

void check_fragmentation(const Snapshot& snapshot, const FreeArea& area, Findings& findings) {
    const auto order = huge_order(snapshot.page_size, area);
    const auto pages = pages_from_order(area, 0);
    const auto huge = pages_from_order(area, order);
    if (pages >> order < 32 || ratio(huge, pages) >= 0.05)
        return;
    // It is harmless until somebody asks for huge pages.
    const bool hurts = find_counter(snapshot.vmstat, "compact_fail").value_or(0) >= 100;
    findings.push_back({"fragmentation",
                        hurts ? Severity::warning : Severity::info,
                        fmt::format("{} is free, but only {} of it in huge blocks.",
                                    format_bytes(pages * snapshot.page_size),
                                    format_bytes(huge * snapshot.page_size)),
                        fmt::format("pagetune compact --node {} --zone {} --blocks {}", area.node,
                                    shell_word(area.zone), (pages >> order) / 4),
                        {{"free_pages", pages}, {"free_huge_blocks", huge >> order}},
                        area.node,
                        area.zone});
}

void check_compaction(const Snapshot& snapshot, Findings& findings) {
    const auto count = [&](const char* name) {
        return find_counter(snapshot.vmstat, name).value_or(0);
    };
    const auto stalls = count("compact_stall");
    const auto scanned = count("compact_migrate_scanned") + count("compact_free_scanned");
    const auto moved = count("pgmigrate_success");
    const bool failing = stalls >= 100 && ratio(count("compact_success"), stalls) < 0.25;
    if (!failing && (scanned < 10'000'000 || scanned / 500 < moved))
        return;
    findings.push_back(
        {"compaction-inefficient",
         failing ? Severity::warning : Severity::info,
         fmt::format("Since boot {} of {} stalls for compaction succeeded, and it scanned {:.0f} "
                     "pages for each that moved.",
                     count("compact_success"), stalls,
                     ratio(scanned, std::max<std::uint64_t>(moved, 1))),
         "pagetune frag",
         {{"stalls", stalls},
          {"successes", count("compact_success")},
          {"scanned_pages", scanned},
          {"moved_pages", moved}}});
}

}  // namespace

std::vector<Finding> diagnose(const Snapshot& snapshot) {
    Findings findings;
    for (const auto& zone : snapshot.zones) {
        if (auto stale = find_stale_limits(snapshot, zone))
            findings.push_back(std::move(*stale));
        check_unbounded_lists(snapshot, zone, findings);
        check_overwrites(zone, findings);
    }
    check_hidden_memory(snapshot, findings);
    check_stranded_pages(snapshot, findings);
    check_shortage(snapshot, findings);
    check_isolation(snapshot, findings);
    for (const auto& area : snapshot.free_areas)
        check_fragmentation(snapshot, area, findings);
    check_compaction(snapshot, findings);
    check_switches(snapshot, findings);
    std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
    return findings;
}

std::vector<std::string> unchecked(const Snapshot& snapshot) {
    if (snapshot.zones.empty())
        return {"the per-CPU lists, since there is no zoneinfo"};
    const auto traits = traits_of(snapshot);
    std::vector<std::string> gaps;
    if (!expected_limits(snapshot, snapshot.zones.front()))
        gaps.emplace_back("whether high fits, since the vm sysctls are missing");
    else if (!traits.high_tunes_itself)
        gaps.emplace_back(
            "whether high is too large, since only the module can tell if it tunes itself here");
    if (!traits.nohz_full_is_not_enough &&
        !(snapshot.topology.nohz_full - snapshot.topology.domain_isolated).empty())
        gaps.emplace_back("whether this kernel spares nohz_full CPUs that lack isolcpus=domain");
    return gaps;
}

const char* name_of(Severity severity) {
    return severity == Severity::info      ? "info"
           : severity == Severity::warning ? "warning"
                                           : "critical";
}

}  // namespace pagetune
