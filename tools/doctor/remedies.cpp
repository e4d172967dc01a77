// SPDX-License-Identifier: GPL-2.0-only
// What to do about each cause, with values from the report.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "doctor/explanation.hpp"
#include "doctor/sentences.hpp"

namespace pagetune {
namespace {

constexpr auto fetch_the_rest = "journalctl _TRANSPORT=kernel | pagetune explain";

std::uint64_t whole_mib(std::uint64_t kib) {
    return (kib + 1023) / 1024;
}

// __setup_per_zone_wmarks() puts low above min by the factor's ten-thousandths of the zone. The
// advice must not be under what is set already. Linux 4.6 added the factor, and the flags' names.
std::string widen_watermarks(const MemoryReport& report) {
    const auto& dump = report.dump;
    const bool has_factor = !report.asked.flags || !report.asked.flag_names.empty();
    const auto managed = [](const DumpedZone& zone) { return kib_of(zone, "managed"); };
    const auto largest = std::ranges::max_element(dump.zones, {}, managed);
    std::uint64_t scale = 0;
    if (largest != dump.zones.end() && managed(*largest) != 0) {
        const auto low = kib_of(*largest, "low");
        scale = (low - std::min(low, kib_of(*largest, "min"))) * 10000 / managed(*largest);
    }
    return has_factor && scale < 500
               ? fmt::format("vm.watermark_scale_factor={} in /etc/sysctl.d",
                             std::max<std::uint64_t>((2 * scale + 50) / 100 * 100, 200))
               : "add memory, or use less";
}

// Twice the present reserve, up to a twentieth of memory.
std::string keep_more_free(const Analysis& analysis) {
    const auto& dump = analysis.report.dump;
    std::uint64_t min = 0;
    std::uint64_t size = 0;
    for (const auto& zone : dump.zones)
        if (zone.name != "HighMem") {
            min += kib_of(zone, "min") - std::min(kib_of(zone, "min"), kib_of(zone, "boost"));
            size += std::max(kib_of(zone, "managed"), kib_of(zone, "present"));
        }
    // The sysctl also covers the nodes that are not printed.
    const auto ram = find_counter(dump.pages, "ram").value_or(0) * analysis.replay.page_kib;
    const auto shown = std::max(sum_of_zones(dump, "managed"), sum_of_zones(dump, "present"));
    const auto scale =
        shown == 0 ? 1 : std::clamp<std::uint64_t>((ram + shown / 2) / shown, 1, 1024);
    const auto wanted = std::min(2 * min, size == 0 ? 2 * min : size / 20);
    return wanted > min + min / 4 ? fmt::format("vm.min_free_kbytes={} in /etc/sysctl.d",
                                                whole_mib(wanted * scale) * 1024)
                                  : widen_watermarks(analysis.report);
}

// More free memory helps a request that cannot wait, unless a holder has left nothing to reclaim.
std::string against_shortage(const Analysis& analysis) {
    const auto& replay = analysis.replay;
    if (replay.decisive && !replay.permits.half_of_min && !is_oom(analysis.report.kind)) {
        const auto& trial = *replay.decisive;
        const auto boost = static_cast<std::int64_t>(kib_of(*trial.zone, "boost"));
        if (boost > 0 && trial.usable > trial.needed - boost)
            return "vm.watermark_boost_factor=0 in /etc/sysctl.d";
    }
    const auto& account = analysis.account;
    const auto cache = kib_of(account, HolderKind::cache);
    const bool could_reclaim =
        !is_mostly_dirty(account) && cache > account.total_kib.value_or(0) / 10;
    const auto culprit = against_culprit(analysis);
    if (!is_oom(analysis.report.kind) &&
        (could_reclaim || culprit.empty() ||
         (!replay.permits.reclaims && analysis.culprits[0].kind == HolderKind::processes)))
        return "keep more free: " + keep_more_free(analysis);
    return culprit.empty() ? "add memory, or use less" : culprit;
}

// Vendors backport, but the release is all that a log shows.
bool can_run_compact(const Analysis& analysis) {
    std::string_view release = analysis.report.release;
    const auto major = take_digits(release);
    return major ? *major >= 6 : !analysis.report.asked.flag_names.empty();
}

// Compaction helps only ahead of a request that can be repeated, and only with movable memory.
std::string gain_blocks(const Analysis& analysis) {
    const auto& replay = analysis.replay;
    if (!analysis.culprits.empty() && is_kernels(analysis.culprits[0].kind) &&
        analysis.culprits[0].kib > analysis.account.total_kib.value_or(0) / 2)
        return against_culprit(analysis) + ", since compaction cannot move kernel memory";
    if (!replay.permits.reclaims && replay.decisive)
        return "keep more free: " + keep_more_free(analysis);
    if (!replay.decisive || !can_run_compact(analysis))
        return "run sysctl vm.compact_memory=1 just before";
    const auto& trial = *replay.decisive;
    const auto block_kib = replay.page_kib * replay.page_kib * 128;
    const auto spare =
        static_cast<std::uint64_t>(std::max<std::int64_t>(trial.usable - trial.needed, 0));
    return fmt::format("run pagetune compact --node {} --zone {} --blocks {} just before",
                       trial.zone->node, trial.zone->name,
                       std::clamp<std::uint64_t>(spare / block_kib / 4, 1, 256));
}

std::string callers_code(const Analysis& analysis) {
    const auto& caller = analysis.caller;
    const auto module = caller ? caller->on_behalf_of.value_or(caller->frame).module : "";
    return module.empty() ? "the kernel" : "the module " + module;
}

// The allocator tries hard only up to order 3, so whoever needs more must be able to do without.
std::string update_caller(const Analysis& analysis) {
    if (!analysis.caller || analysis.replay.permits.order <= 3)
        return "";
    return fmt::format("update {}: the cure is that {} does without so large a block",
                       callers_code(analysis),
                       analysis.caller->on_behalf_of.value_or(analysis.caller->frame).function);
}

// Small orders are had from pinned blocks too. Linux 6.15 added vm.defrag_mode.
std::string prevent_pinning(const Analysis& analysis) {
    if (analysis.replay.permits.order <= 3 || !can_run_compact(analysis))
        return "";
    const auto numbers = split(analysis.report.release, '.');
    const bool has_defrag_mode =
        numbers.size() > 1 && std::pair(to_number(numbers[0]), to_number(numbers[1])) >=
                                  std::pair(std::optional(6UL), std::optional(15UL));
    return fmt::format(
        ". If pagetune doctor finds the blocks pinned, pagetune pack on{} prevents that from the "
        "next boot, but does not cure it",
        has_defrag_mode ? " or, without the module, vm.defrag_mode=1" : "");
}

std::string against_fragments(const Analysis& analysis) {
    const auto& replay = analysis.replay;
    if (replay.decisive && replay.permits.order >= replay.decisive->zone->blocks.size())
        return fmt::format("update {}: the caller must use vmalloc or CMA", callers_code(analysis));
    const auto cure = update_caller(analysis);
    return (cure.empty() ? "" : cure + ". As a workaround, ") + gain_blocks(analysis) +
           prevent_pinning(analysis);
}

std::string against_confinement(const Analysis& analysis) {
    const auto& report = analysis.report;
    const auto& replay = analysis.replay;
    const bool has_highmem = std::ranges::any_of(
        replay.zones, [](const ZoneTrial& trial) { return trial.zone->name == "HighMem"; });
    if (has_highmem)
        return "use a 64-bit kernel, since the kernel's own memory must fit in the low zones; "
               "slabtop -o -s c shows what fills them";
    if (!report.asked.is_bound &&
        (!replay.decisive || (replay.decisive->zone->name.starts_with("DMA") &&
                              report.asked.flags.value_or(0) % 8 != 0 && !replay.permits.movable)))
        return "the driver needs low addresses: enable the IOMMU, or keep others out with "
               "vm.lowmem_reserve_ratio='32 32 32' in /etc/sysctl.d";
    const auto nodes =
        report.asked.nodemask.value_or(report.asked.mems_allowed.value_or(IdList{0}));
    const auto node = replay.decisive ? replay.decisive->zone->node : *nodes.begin();
    if (replay.permits.one_node || !replay.permits.reclaims)
        return "keep more free: " + keep_more_free(analysis);
    if (report.asked.is_bound || report.asked.nodemask || replay.node_inferred ||
        replay.permits.movable ||
        (report.asked.mems_allowed == IdList{node} && report.dump.nodes_kib.size() > 1))
        return fmt::format(
            "prefer the node instead of binding to it (numactl --preferred={}), or "
            "widen the task's cpuset.mems",
            node);
    return !analysis.culprits.empty() && !analysis.culprits[0].name.empty()
               ? against_culprit(analysis)
               : "the kernel cannot use Movable zones: bring more memory online as Normal, or "
                 "raise kernelcore=";
}

std::string against_cma(const MemoryReport& report, const Replay& replay) {
    const auto& cma = report.cma;
    if (report.kind != ReportKind::cma_failure) {
        const auto unused = static_cast<std::uint64_t>(replay.closed_kib);
        const auto area = std::max(
            find_counter(report.dump.pages, "cma_reserved").value_or(0) * replay.page_kib, unused);
        return fmt::format("boot with a smaller area, if its drivers can do with cma={}M",
                           whole_mib(area - unused * 3 / 4));
    }
    if (cma.error == std::uint64_t{EBUSY} && !(cma.free && cma.wanted > cma.free))
        return "have the driver allocate early; booting with page_owner=on shows who pins the "
               "pages";
    const auto more = 2 * cma.wanted.value_or(0) * replay.page_kib;
    return fmt::format("boot with a larger area: {}, if pages are 4 KiB",
                       cma.total
                           ? fmt::format("cma={}M", whole_mib(*cma.total * replay.page_kib + more))
                           : fmt::format("add {}M or more to cma=", whole_mib(more)));
}

std::string against_doubt(const Analysis& analysis) {
    const auto& report = analysis.report;
    if (!analysis.replay.lacks.empty())
        return is_oom(report.kind) ? against_culprit(analysis) : update_caller(analysis);
    if (report.asked.flags == 0U)
        return "suspect the driver or file system behind the task's mappings";
    if (is_oom(report.kind) && report.task.starts_with("kswapd"))
        return "lower /sys/kernel/mm/lru_gen/min_ttl_ms";
    if (is_oom(report.kind) && !analysis.culprits.empty())
        return against_culprit(analysis);
    return report.vmalloc ? "none is needed if the task was being killed; otherwise update " +
                                callers_code(analysis)
                          : "if it recurs, keep more free: " + keep_more_free(analysis);
}

std::string against_cause(const Analysis& analysis) {
    const auto& replay = analysis.replay;
    switch (replay.cause) {
    case Cause::below_min:
        return against_shortage(analysis);
    case Cause::fragmented:
        return against_fragments(analysis);
    case Cause::confined:
        return against_confinement(analysis);
    case Cause::cma:
        return against_cma(analysis.report, replay) +
               (is_oom(analysis.report.kind) && !analysis.culprits.empty() &&
                        analysis.culprits[0].kib > static_cast<std::uint64_t>(replay.closed_kib)
                    ? "; or " + against_culprit(analysis)
                    : "");
    case Cause::cgroup:
        return against_limit(analysis);
    case Cause::pcp:
        return fmt::format("pagetune guard on wins the {} on the lists. For more, {}",
                           format_kib(replay.closed_kib), against_shortage(analysis));
    case Cause::vmalloc_space:
        return "see what fills it in /proc/vmallocinfo. On a 32-bit kernel, boot with a larger "
               "vmalloc= or move to a 64-bit one";
    case Cause::too_large:
        return fmt::format("find the setting or input that gave {} this size",
                           callers_code(analysis));
    case Cause::none:
        return analysis.report.stall_seconds && !analysis.culprits.empty()
                   ? against_culprit(analysis)
                   : "none is needed";
    case Cause::undecidable:
        break;
    }
    return against_doubt(analysis);
}

}  // namespace

std::string remedy_for(const Analysis& analysis) {
    if (analysis.is_harmless)
        return "none is needed";
    auto remedy = against_cause(analysis);
    if (analysis.replay.lacks.empty())
        return remedy;
    if (analysis.may_miss_larger)
        return fmt::format("get the whole report: {}. If nobody held more, {}", fetch_the_rest,
                           remedy);
    return fmt::format("{}{} the whole report: {}", remedy, remedy.empty() ? "get" : ". For",
                       fetch_the_rest);
}

}  // namespace pagetune
