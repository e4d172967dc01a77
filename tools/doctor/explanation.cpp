// SPDX-License-Identifier: GPL-2.0-only
#include "doctor/explanation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"

namespace pagetune {
namespace {

std::string size_text(std::uint64_t kib) {
    return format_kib(static_cast<std::int64_t>(kib));
}

std::string name_of_zone(const DumpedZone& zone) {
    return fmt::format("zone {} of node {}", zone.name, zone.node);
}

std::string describe_request(const MemoryReport& report, const Replay& replay) {
    const auto& asked = report.asked;
    const auto who = report.task.empty() ? "A task" : report.task;
    if (report.by_hand)
        return "Somebody called the OOM killer by hand, with sysrq-f.";
    if (report.of_vmalloc)
        return fmt::format("{} asked vmalloc for memory ({}).", who, *report.of_vmalloc);
    if (!asked.order || !asked.flags)
        return "";
    const auto size = replay.page_size_assumed ? plural(1ULL << *asked.order, "page")
                                               : size_text(replay.page_kib << *asked.order);
    return fmt::format(
        "{} asked for {} (order {}, {}){}.", who, size, *asked.order,
        asked.flag_names.empty() ? fmt::format("flags {:#x}", *asked.flags) : asked.flag_names,
        replay.permits.reclaims ? "" : ", and could not wait for reclaim");
}

std::string describe_victim(const MemoryReport& report) {
    if (!report.victim)
        return "";
    const auto& victim = *report.victim;
    return fmt::format("The kernel killed {} (pid {}{}).", victim.name, victim.pid,
                       victim.resident_kib ? ", " + size_text(*victim.resident_kib) : "");
}

// "X had 21 MiB free, with ..., and must keep 9 MiB (...)".
std::string describe_balance(const ZoneTrial& trial, const Replay& replay) {
    const auto& zone = *trial.zone;
    std::vector<std::string> closed;
    if (trial.closed_cma > 0)
        closed.push_back(format_kib(trial.closed_cma) + " in CMA");
    if (trial.highatomic > 0)
        closed.push_back(fmt::format("{}{} reserved for atomic requests",
                                     zone.kib.contains("free_highatomic") ? "" : "up to ",
                                     format_kib(trial.highatomic)));
    std::vector<std::string> parts;
    if (trial.needed - trial.reserve < static_cast<std::int64_t>(kib_of(zone, "min")))
        parts.push_back("this request may dip under its min of " + size_text(kib_of(zone, "min")));
    else if (kib_of(zone, "boost") > 0)
        parts.push_back(size_text(kib_of(zone, "boost")) + " of it a watermark boost");
    if (trial.reserve > 0)
        parts.push_back(format_kib(trial.reserve) + " of it lowmem_reserve");
    return fmt::format("{} had {} free{} and must keep {}{}{}", name_of_zone(zone),
                       size_text(kib_of(zone, "free")),
                       closed.empty() ? "" : fmt::format(", with {},", fmt::join(closed, " and ")),
                       format_kib(trial.needed),
                       parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, "; ")),
                       replay.doubt != Doubt::none && !trial.passes && trial.usable > trial.needed
                           ? ", a near miss, since the figures come after the failure"
                           : "");
}

// The lower zones often look as if they had memory to give.
std::string describe_shortage(const Replay& replay) {
    if (!replay.decisive)
        return "No zone that it could use has any memory.";
    auto text = "Every zone that it could use was at its minimum: " +
                describe_balance(*replay.decisive, replay);
    int shown = 0;
    for (const auto& trial : replay.zones)
        if (trial.allowed && trial.zone != replay.decisive->zone &&
            trial.usable > std::max<std::int64_t>(replay.decisive->usable / 2, 32768) &&
            shown++ < 2)
            text += "; " + describe_balance(trial, replay);
    return text + '.';
}

std::string describe_fragments(const ZoneTrial& trial, const Replay& replay) {
    const auto order = replay.permits.order;
    const auto& blocks = trial.zone->blocks;
    if (order >= blocks.size())
        return fmt::format("That is more than the kernel's largest block, of {}.",
                           size_text(replay.page_kib << blocks.size() >> 1));
    const auto text = fmt::format("There was enough memory, but only in pieces: {}, ",
                                  describe_balance(trial, replay));
    if (trial.largest_order >= order)
        return text + "and kernels before 4.4 keep its last large blocks back as well.";
    std::string types;
    for (auto larger = order; larger < blocks.size(); larger++)
        types += blocks[larger].types;
    return fmt::format(
        "{}but its largest usable block was {}.{}{}", text,
        trial.largest_order ? size_text(replay.page_kib << *trial.largest_order) : "none",
        contains(types, "H") ? " Larger ones were reserved for atomic requests." : "",
        contains(types, "C") ? " Larger ones were CMA, which was closed to it." : "");
}

std::string describe_confinement(const MemoryReport& report, const Replay& replay) {
    IdList nodes;
    std::set<std::string> zones;
    for (const auto& trial : replay.zones)
        if (trial.allowed) {
            nodes.insert(trial.zone->node);
            zones.insert(trial.zone->name);
        }
    if (!replay.decisive && report.asked.is_bound)
        return fmt::format(
            "The kernel says that a cpuset or memory policy bound it to node {}. The report lacks "
            "the figures to show it.",
            abbreviate_id_list(
                report.asked.nodemask.value_or(report.asked.mems_allowed.value_or(IdList()))));
    if (!replay.decisive)
        return describe_shortage(replay);
    return fmt::format(
        "It {} confined to {} of node {}{}: {}{}.",
        replay.node_inferred ? "seems to have been" : "was", fmt::join(zones, " and "),
        abbreviate_id_list(nodes),
        replay.closed_kib == 0 ? ""
                               : ", while " + format_kib(replay.closed_kib) + " was free elsewhere",
        describe_balance(*replay.decisive, replay),
        replay.decisive->passes && report.asked.order > 0U ? ", in blocks that were too small"
                                                           : "");
}

std::string describe_cgroup(const CgroupLimit& cgroup) {
    return fmt::format("The cgroup{} reached its own limit{}, whatever the machine had free.",
                       cgroup.path.empty() ? "" : " " + cgroup.path,
                       cgroup.limit_kib
                           ? fmt::format(" of {}, with {} in use", size_text(*cgroup.limit_kib),
                                         size_text(cgroup.usage_kib.value_or(0)))
                           : "");
}

std::string describe_cma_failure(const CmaRequest& cma) {
    return fmt::format("A driver asked for {} of contiguous memory from a CMA area{}. {}",
                       plural(cma.wanted.value_or(0), "page"),
                       cma.total && cma.free ? fmt::format(", of which {} of {} were not taken",
                                                           *cma.free, *cma.total)
                                             : "",
                       cma.free && cma.wanted > cma.free ? "The area is too small for that."
                       : cma.error == std::uint64_t{EBUSY}
                           ? "The pages that were lent out there could not be moved."
                       : cma.error == std::uint64_t{ENOMEM} ? "The area had no gap of that size."
                       : cma.error == std::uint64_t{EINTR}  ? "A signal ended the attempt."
                                                            : "It got none.");
}

std::string describe_calm(const MemoryReport& report) {
    std::vector<std::string> short_zones;
    for (const auto& zone : report.dump.zones)
        if (kib_of(zone, "free") < kib_of(zone, "low") && find_counter(zone.kib, "managed") != 0U &&
            short_zones.size() < 4)
            short_zones.push_back(fmt::format("{} ({} free, min {})", name_of_zone(zone),
                                              size_text(kib_of(zone, "free")),
                                              size_text(kib_of(zone, "min"))));
    const auto* event = report.by_hand ? ""
                        : report.kind == ReportKind::sysrq
                            ? "Nothing failed: this is a dump on request. "
                            : "It stalled, but has not failed. ";
    if (sum_of_zones(report.dump, "low") == 0)
        return event + std::string("The lines of the zones are missing.");
    return event + (short_zones.empty() ? std::string("Each zone shown is above its low watermark.")
                                        : fmt::format("Under the low watermark: {}.",
                                                      fmt::join(short_zones, ", ")));
}

std::string describe_doubt(const MemoryReport& report, const Replay& replay) {
    if (!replay.lacks.empty() || !replay.decisive)
        return fmt::format("The report lacks {}.", replay.lacks);
    return fmt::format("By the figures it should have succeeded: {}{}. {}",
                       describe_balance(*replay.decisive, replay),
                       replay.permits.order > 0 ? ", and had a block of that size" : "",
                       report.of_vmalloc
                           ? "So it was too large, out of address space, or interrupted."
                       : report.asked.flags == 0U
                           ? "It has no flags, so a page fault's handler said that memory was out."
                           : "They are printed after the failure, so memory came free in between.");
}

std::string describe_cause(const MemoryReport& report, const Replay& replay) {
    switch (replay.cause) {
    case Cause::below_min:
        return describe_shortage(replay);
    case Cause::fragmented:
        return replay.decisive ? describe_fragments(*replay.decisive, replay) : "";
    case Cause::confined:
        return describe_confinement(report, replay);
    case Cause::cma:
        return report.kind == ReportKind::cma_failure
                   ? describe_cma_failure(report.cma)
                   : fmt::format("{} of the free memory was CMA, which {}. {}",
                                 format_kib(replay.closed_kib),
                                 replay.permits.movable
                                     ? "this kernel seems to close to such requests"
                                     : "serves only movable requests",
                                 describe_shortage(replay));
    case Cause::cgroup:
        return describe_cgroup(report.cgroup);
    case Cause::pcp:
        return fmt::format(
            "{} The per-CPU lists of {} held {} of free pages, which would have been enough.",
            describe_shortage(replay), replay.decisive ? replay.decisive->zone->name : "",
            format_kib(replay.decisive ? replay.decisive->listed : 0));
    case Cause::none:
        return describe_calm(report);
    case Cause::undecidable:
        break;
    }
    return describe_doubt(report, replay);
}

}  // namespace

std::string format_kib(std::int64_t kib) {
    constexpr std::int64_t most = std::int64_t{1} << 53;
    return format_bytes(static_cast<std::uint64_t>(std::clamp<std::int64_t>(kib, 0, most)) * 1024);
}

std::string explain_failure(const MemoryReport& report, const Replay& replay) {
    std::vector<std::string> sentences = {describe_request(report, replay),
                                          describe_cause(report, replay), describe_victim(report)};
    if (replay.page_size_assumed && !replay.zones.empty())
        sentences.emplace_back("Pages of 4 KiB are assumed.");
    std::erase(sentences, "");
    return fmt::format("{}", fmt::join(sentences, " "));
}

std::string explain_uses(const MemoryReport& report, const Replay& replay) {
    const auto uses = uses_of(report.dump, replay.page_kib);
    if (uses.empty() || replay.cause == Cause::cgroup)
        return "";
    std::vector<std::string> parts;
    for (const auto& [name, kib] : uses)
        if (kib > 0 && (kib >= uses[0].second / 100 || name == "free" || name == "per-CPU lists"))
            parts.push_back(fmt::format("{} {}", size_text(kib), name));
    return fmt::format("{}{}{}.", fmt::join(parts, ", "),
                       report.dump.swap_kib == 0U ? "; no swap" : "",
                       replay.page_size_assumed ? ", if pages are 4 KiB" : "");
}

}  // namespace pagetune
