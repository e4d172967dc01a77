// SPDX-License-Identifier: GPL-2.0-only
// What to do about each cause, with values from the report.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "doctor/explanation.hpp"

namespace pagetune {
namespace {

constexpr auto beyond_us = "pagetune cannot help here.";

std::uint64_t whole_mib(std::uint64_t kib) {
    return (kib + 1023) / 1024;
}

// __setup_per_zone_wmarks() puts low above min by the factor's ten-thousandths of the zone. The
// advice must not be under what is set already.
std::string widen_watermarks(const MemoryDump& dump) {
    const auto managed = [](const DumpedZone& zone) { return kib_of(zone, "managed"); };
    const auto largest = std::ranges::max_element(dump.zones, {}, managed);
    std::uint64_t scale = 0;
    if (largest != dump.zones.end() && managed(*largest) != 0) {
        const auto low = kib_of(*largest, "low");
        scale = (low - std::min(low, kib_of(*largest, "min"))) * 10000 / managed(*largest);
    }
    return scale < 500 ? fmt::format("sysctl vm.watermark_scale_factor={}",
                                     std::max<std::uint64_t>((2 * scale + 50) / 100 * 100, 200))
                       : "add memory, or use less";
}

// Twice the present reserve, up to a twentieth of memory.
std::string keep_more_free(const MemoryDump& dump, const Replay& replay) {
    std::uint64_t min = 0;
    std::uint64_t size = 0;
    for (const auto& zone : dump.zones)
        if (zone.name != "HighMem") {
            min += kib_of(zone, "min") - std::min(kib_of(zone, "min"), kib_of(zone, "boost"));
            size += std::max(kib_of(zone, "managed"), kib_of(zone, "present"));
        }
    // The sysctl also covers the nodes that are not printed.
    const auto ram = find_counter(dump.pages, "ram").value_or(0) * replay.page_kib;
    const auto shown = std::max(sum_of_zones(dump, "managed"), sum_of_zones(dump, "present"));
    const auto scale =
        shown == 0 ? 1 : std::clamp<std::uint64_t>((ram + shown / 2) / shown, 1, 1024);
    const auto wanted = std::min(2 * min, size == 0 ? 2 * min : size / 20);
    return wanted > min + min / 4
               ? fmt::format("sysctl vm.min_free_kbytes={}", whole_mib(wanted * scale) * 1024)
               : widen_watermarks(dump);
}

std::string against_largest_use(const MemoryReport& report, const Replay& replay) {
    const auto& dump = report.dump;
    const auto uses = uses_of(dump, replay.page_kib);
    if (uses.empty())
        return fmt::format("{} Add memory, or use less.", beyond_us);
    if (dump.pool_free_kib > uses[0].second / 10 && dump.pool_page_kib != 0)
        return fmt::format(
            "shrink the pool, of which {} is unused: echo {} "
            ">/sys/kernel/mm/hugepages/hugepages-{}kB/nr_hugepages",
            format_kib(static_cast<std::int64_t>(dump.pool_free_kib)),
            (dump.pool_kib - dump.pool_free_kib) / dump.pool_page_kib, dump.pool_page_kib);
    const auto [use, kib] = uses[0].first == "free" ? uses[1] : uses[0];
    const auto cap = report.victim ? report.victim->resident_kib.value_or(kib) : kib;
    const auto advice =
        use == "anonymous"
            ? fmt::format(
                  "Add memory{}, or cap the largest user: systemctl set-property UNIT "
                  "MemoryMax={}M",
                  dump.swap_kib == 0U ? " or swap" : "",
                  std::max<std::uint64_t>(whole_mib(std::max(cap, kib / 2) * 3 / 4), 1))
        : use == "shared" ? "Find what fills tmpfs and shared memory: df -h -t tmpfs; ipcs -m"
        : use == "slab"   ? "Find the kernel cache that grows: slabtop -o -s c"
        : use == "locked" ? "Find who locks memory: grep VmLck /proc/*/status"
        : use == "cache"
            ? fmt::format(
                  "The cache could not be reclaimed in time, so keep less of it dirty: "
                  "sysctl vm.dirty_bytes={}",
                  std::max<std::uint64_t>(whole_mib(kib / 20), 16) << 20)
        : use == "unaccounted"
            ? "A driver, a balloon or ZFS holds memory that no counter shows; /proc/allocinfo or "
              "booting with page_owner=on names it"
            : "Add memory, or use less";
    return fmt::format("{} {}", beyond_us, advice);
}

std::string against_shortage(const MemoryReport& report, const Replay& replay) {
    if (replay.decisive && !replay.permits.half_of_min) {
        const auto& trial = *replay.decisive;
        const auto boost = static_cast<std::int64_t>(kib_of(*trial.zone, "boost"));
        if (boost > 0 && trial.usable > trial.needed - boost && !replay.permits.reclaims)
            return "sysctl vm.watermark_boost_factor=0";
    }
    return replay.permits.reclaims ? against_largest_use(report, replay)
                                   : keep_more_free(report.dump, replay);
}

std::string against_lists(const MemoryReport& report, const Replay& replay) {
    const auto listed = replay.decisive ? replay.decisive->listed : 0;
    const bool is_little =
        static_cast<std::uint64_t>(listed) < sum_of_zones(report.dump, "managed") / 100;
    return is_little ? fmt::format("pagetune guard on, which wins only {}. For more: {}",
                                   format_kib(listed), against_shortage(report, replay))
                     : "pagetune guard on";
}

std::string against_fragments(const MemoryReport& report, const Replay& replay,
                              const ZoneTrial& trial) {
    if (replay.permits.order >= trial.zone->blocks.size())
        return fmt::format("{} The caller must use vmalloc or CMA.", beyond_us);
    const auto block_kib = replay.page_kib * replay.page_kib * 128;
    const auto spare =
        static_cast<std::uint64_t>(std::max<std::int64_t>(trial.usable - trial.needed, 0));
    return fmt::format(
        "pagetune compact --node {} --zone {} --blocks {}, and to keep blocks free: {}",
        trial.zone->node, trial.zone->name,
        std::clamp<std::uint64_t>(spare / block_kib / 4, 1, 256),
        keep_more_free(report.dump, replay));
}

std::string against_confinement(const MemoryReport& report, const Replay& replay) {
    const bool has_highmem = std::ranges::any_of(
        replay.zones, [](const ZoneTrial& trial) { return trial.zone->name == "HighMem"; });
    if (has_highmem)
        return fmt::format(
            "{} The kernel's own memory must fit in the low zones: use a 64-bit "
            "kernel, and slabtop -o -s c to see what fills them",
            beyond_us);
    if (!report.asked.is_bound &&
        (!replay.decisive || (replay.decisive->zone->name.starts_with("DMA") &&
                              report.asked.flags.value_or(0) % 8 != 0 && !replay.permits.movable)))
        return fmt::format(
            "{} The driver needs low addresses: enable the IOMMU, or keep others "
            "out with sysctl vm.lowmem_reserve_ratio='32 32 32'",
            beyond_us);
    const auto nodes =
        report.asked.nodemask.value_or(report.asked.mems_allowed.value_or(IdList{0}));
    const auto node = replay.decisive ? replay.decisive->zone->node : *nodes.begin();
    if (replay.permits.one_node || !replay.permits.reclaims)
        return keep_more_free(report.dump, replay);
    const bool bound = report.asked.is_bound || report.asked.nodemask ||
                       report.asked.mems_allowed == IdList{node} || replay.node_inferred ||
                       replay.permits.movable;
    return bound ? fmt::format(
                       "{} Prefer the node instead of binding to it (numactl --preferred={}), "
                       "or widen the task's cpuset.mems",
                       beyond_us, node)
                 : fmt::format(
                       "{} The kernel cannot use Movable zones: bring more memory online "
                       "as Normal, or raise kernelcore=",
                       beyond_us);
}

std::string against_cma(const MemoryReport& report, const Replay& replay) {
    const auto& cma = report.cma;
    if (report.kind != ReportKind::cma_failure) {
        const auto unused = static_cast<std::uint64_t>(replay.closed_kib);
        const auto area = std::max(
            find_counter(report.dump.pages, "cma_reserved").value_or(0) * replay.page_kib, unused);
        return fmt::format("{} Boot with a smaller area, if its drivers can do with cma={}M",
                           beyond_us, whole_mib(area - unused * 3 / 4));
    }
    if (cma.error == std::uint64_t{EBUSY} && !(cma.free && cma.wanted > cma.free))
        return fmt::format(
            "{} Have the driver allocate early; booting with page_owner=on shows who "
            "pins the pages",
            beyond_us);
    const auto more = 2 * cma.wanted.value_or(0) * replay.page_kib;
    return fmt::format("{} Boot with a larger area: {}, if pages are 4 KiB", beyond_us,
                       cma.total
                           ? fmt::format("cma={}M", whole_mib(*cma.total * replay.page_kib + more))
                           : fmt::format("add {}M or more to cma=", whole_mib(more)));
}

std::string against_limit(const CgroupLimit& cgroup) {
    const auto unit = std::string_view(cgroup.path).substr(cgroup.path.rfind('/') + 1);
    if (!cgroup.limit_kib || cgroup.path.empty())
        return fmt::format("{} Raise the cgroup's memory.max, or use less", beyond_us);
    const auto size = whole_mib(*cgroup.limit_kib * 3 / 2);
    const auto command =
        contains(cgroup.path, "kubepods") ? fmt::format("resources.limits.memory: {}Mi", size)
        : contains(cgroup.path, "docker")
            ? fmt::format("docker update --memory {}m CONTAINER", size)
        : unit.ends_with(".service") || unit.ends_with(".slice") || unit.ends_with(".scope")
            ? fmt::format("systemctl set-property -- {} MemoryMax={}M", shell_word(unit), size)
            : fmt::format(
                  "echo {}M >{}", size,
                  shell_word(cgroup.is_v1
                                 ? "/sys/fs/cgroup/memory" + cgroup.path + "/memory.limit_in_bytes"
                                 : "/sys/fs/cgroup" + cgroup.path + "/memory.max"));
    return fmt::format("{} Use less, or raise the limit: {}", beyond_us, command);
}

}  // namespace

std::string remedy_for(const MemoryReport& report, const Replay& replay) {
    switch (replay.cause) {
    case Cause::below_min:
        return against_shortage(report, replay);
    case Cause::fragmented:
        return replay.decisive ? against_fragments(report, replay, *replay.decisive) : "";
    case Cause::confined:
        return against_confinement(report, replay);
    case Cause::cma:
        return against_cma(report, replay);
    case Cause::cgroup:
        return against_limit(report.cgroup);
    case Cause::pcp:
        return against_lists(report, replay);
    case Cause::none:
        return "none is needed";
    case Cause::undecidable:
        break;
    }
    if (!replay.lacks.empty())
        return "give the whole report, as dmesg or journalctl -k prints it; where the kernel has "
               "left out the figures of a repeat, an earlier report has them";
    if (report.asked.flags == 0U)
        return fmt::format("{} Suspect the driver or file system behind the task's mappings",
                           beyond_us);
    return report.of_vmalloc
               ? fmt::format("{} Its first line names the size and the reason", beyond_us)
               : "if it recurs, " + keep_more_free(report.dump, replay);
}

}  // namespace pagetune
