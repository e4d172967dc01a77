// SPDX-License-Identifier: GPL-2.0-only
#include "doctor/diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/formula.hpp"
#include "model/pressure.hpp"
#include "model/traits.hpp"

namespace pagetune {
namespace {

using Findings = std::vector<Finding>;

constexpr std::uint64_t mib = 1 << 20;
constexpr std::uint64_t many_thp_faults = 512;

void check_hidden_memory(const Snapshot& snapshot, Findings& findings) {
    const auto cached = cached_pages(snapshot);
    const auto share = ratio(cached, managed_pages(snapshot));
    const bool hurts = share >= 0.15 || (share >= 0.05 && cached > free_pages(snapshot));
    if (!hurts && (share < 0.02 || cached * snapshot.page_size < 1024 * mib ||
                   cached < free_pages(snapshot) / 10))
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
    if (!cpus.empty() && pages >= free_pages(snapshot) / 100)
        findings.push_back(
            {"stranded-pages",
             pages >= free_pages(snapshot) / 10 ? Severity::warning : Severity::info,
             fmt::format("{} is stranded on isolated CPUs {}, which nothing drains.",
                         format_bytes(pages * snapshot.page_size), abbreviate_id_list(cpus)),
             "pagetune drain --cpus isolated",
             {{"cached_pages", pages}}});
}

void check_unbounded_lists(const Snapshot& snapshot, const Zone& zone, Findings& findings) {
    const auto modern = traits_of(snapshot).flush_keeps_a_batch;
    const auto is_unbounded = [&](const Pageset& pageset) {
        return pageset.high != 0 && pageset.high_max.value_or(pageset.high) == pageset.batch &&
               modern.value_or(pageset.count > 2 * pageset.high);
    };
    // The remedy names them, so that the overrides of the others stay.
    IdList cpus;
    for (const auto& pageset : zone.cpus)
        if (is_unbounded(pageset))
            cpus.insert(pageset.cpu);
    if (const auto found = std::ranges::find_if(zone.cpus, is_unbounded); found != zone.cpus.end())
        findings.push_back(
            {"unbounded-list",
             Severity::critical,
             fmt::format("high equals batch ({}) on CPU {}, so its list grows without bound.",
                         found->batch, found->cpu),
             fmt::format("pagetune set --node {} --zone {} --cpus {} --high {}", zone.node,
                         shell_word(zone.name), format_id_list(cpus),
                         std::uint64_t{6} * found->batch),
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

// With one node, every allocation is local.
void check_numa_stat(const Snapshot& snapshot, Findings& findings) {
    if (numa_stat_enabled(snapshot) == false && memory_by_node(snapshot.zones).size() > 1)
        findings.push_back({"numa-stat-off",
                            Severity::info,
                            "NUMA statistics are off, so numastat and exporters show zeros.",
                            "pagetune numa-stat on",
                            {{"numa_stat", 0}}});
}

// Any mode but off is somebody's choice, which the remedy would undo.
void check_double_clear(const Snapshot& snapshot, Findings& findings) {
    const auto& clearing = snapshot.hugeclear;
    const auto faults = find_counter(snapshot.vmstat, "thp_fault_alloc").value_or(0);
    if (clearing && clearing->clears_twice && clearing->mode == "off" && faults >= many_thp_faults)
        findings.push_back(
            {"double-clear",
             Severity::info,
             fmt::format("With init_on_alloc this kernel clears each transparent huge page twice, "
                         "and {} have been faulted in since boot.",
                         faults),
             "pagetune hugeclear auto",
             {{"thp_fault_alloc", faults}}});
}

void add_gaps_in_lists(const Snapshot& snapshot, std::vector<std::string>& gaps) {
    if (snapshot.zones.empty() || !snapshot.partial_zones.empty())
        gaps.emplace_back(snapshot.partial_zones.empty()
                              ? "the per-CPU lists, since there is no zoneinfo"
                              : "the per-CPU lists of zones whose pagesets are missing");
    if (snapshot.zones.empty())
        return;
    const auto traits = traits_of(snapshot);
    if (!expected_limits(snapshot, snapshot.zones.front()))
        gaps.emplace_back("whether high fits, since the vm sysctls are missing");
    else if (!traits.high_tunes_itself)
        gaps.emplace_back(
            "whether high is too large, since only the module can tell if it tunes itself here");
    if (snapshot.topology.possible.empty() && snapshot.topology.isolated.empty())
        gaps.emplace_back("isolated CPUs, since /sys is missing");
    if (!traits.nohz_full_is_not_enough &&
        !(snapshot.topology.nohz_full - snapshot.topology.domain_isolated).empty())
        gaps.emplace_back("whether this kernel spares nohz_full CPUs that lack isolcpus=domain");
}

void add_gaps_in_counters(const Snapshot& snapshot, std::vector<std::string>& gaps) {
    const auto pressure = pressure_of(snapshot.vmstat, snapshot.psi);
    const auto has = [&](const char* name) { return snapshot.vmstat.contains(name); };
    std::vector<std::string> unknown;
    if (!pressure.oom_kills)
        unknown.emplace_back("OOM kills since boot");
    if (!pressure.stalls)
        unknown.emplace_back("reclaim stalls");
    if (!has("compact_stall") || !has("compact_success"))
        unknown.emplace_back("whether compaction succeeds");
    if (!has("compact_migrate_scanned") || !has("compact_free_scanned") ||
        !has("pgmigrate_success"))
        unknown.emplace_back("how much compaction scans for each page that it moves");
    if (!unknown.empty())
        gaps.push_back(fmt::format(
            "{}, since {}", fmt::join(unknown, "; "),
            snapshot.vmstat.empty() ? "there is no vmstat" : "vmstat lacks those counters"));
}

}  // namespace

std::vector<Finding> diagnose(const Snapshot& snapshot, Findings findings) {
    for (const auto& zone : snapshot.zones) {
        if (auto stale = find_stale_limits(snapshot, zone))
            findings.push_back(std::move(*stale));
        check_unbounded_lists(snapshot, zone, findings);
        check_overwrites(zone, findings);
    }
    check_holders(snapshot, findings);
    check_hidden_memory(snapshot, findings);
    check_stranded_pages(snapshot, findings);
    check_history(snapshot, findings);
    check_shortage(snapshot, findings);
    check_isolation(snapshot, findings);
    check_pinned_blocks(snapshot, findings);
    check_fragments(snapshot, findings);
    check_numa_stat(snapshot, findings);
    check_double_clear(snapshot, findings);
    std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
    return findings;
}

std::vector<std::string> unchecked(const Snapshot& snapshot) {
    std::vector<std::string> gaps;
    add_gaps_in_lists(snapshot, gaps);
    const auto zones = all_zones(snapshot);
    if (zones.empty() || std::ranges::any_of(zones, [](const Zone* zone) {
            return zone->min_watermark == 0 && zone->free_pages > 4096;
        }))
        gaps.emplace_back("the watermarks, where zoneinfo and its min are missing");
    if (snapshot.free_areas.empty())
        gaps.emplace_back("fragmentation, since there is no buddyinfo");
    if (!snapshot.pinned && find_counter(snapshot.vmstat, "compact_fail").value_or(0) != 0)
        gaps.emplace_back(
            "whether the kernel's pages pin the blocks, since that needs root and the module, or a "
            "saved pagetypeinfo");
    if (!snapshot.memory.account.is_whole)
        gaps.emplace_back("memory that is in no counter, since there is no whole meminfo");
    add_gaps_in_counters(snapshot, gaps);
    add_gaps_in_history(snapshot, gaps);
    add_gaps_in_isolation(snapshot, gaps);
    return gaps;
}

const char* name_of(Severity severity) {
    return severity == Severity::info      ? "info"
           : severity == Severity::warning ? "warning"
                                           : "critical";
}

}  // namespace pagetune
