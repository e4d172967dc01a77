// SPDX-License-Identifier: GPL-2.0-only
#include "doctor/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/groups.hpp"
#include "model/pressure.hpp"

namespace pagetune {
namespace {

// Below this share of the time, waiting is not what makes a machine slow.
constexpr double notable_share = 0.01;
constexpr std::uint64_t notable_stall_ns = 30'000'000;

// The kernel never traces the first waiter for a lock. That one waits only while the lock is
// held, and no allocation or free holds it this long for a page.
constexpr double max_hold_ns_per_page = 1000;

std::string trial_command(const std::vector<std::string>& program) {
    std::string command = "pagetune trial --sweep --";
    for (const auto& word : program)
        command += " " + shell_word(word);
    return program.empty() ? command + " COMMAND" : command;
}

// Settings of ours that send CPUs to the zone's lock more often than the kernel's would.
std::optional<Verdict> blame_settings(const Zone& zone, const IdList& isolated) {
    const auto kernel = zone.kernel.value_or(Limits());
    for (const auto& group : group_by_limits(zone.cpus)) {
        const auto& limits = group.limits;
        const auto cpus = format_id_list(group.cpus);
        if (const auto others = group.cpus - isolated; limits.bypass && !others.empty())
            return Verdict{"",
                           fmt::format("Bypass sends CPUs {} to the lock for every page.",
                                       abbreviate_id_list(others)),
                           "pagetune bypass off --cpus " + format_id_list(others)};
        if (limits.bypass)
            continue;
        if ((limits.wanted.batch != 0 && limits.batch < kernel.batch) ||
            (limits.wanted.high != 0 && limits.high < kernel.high_max.value_or(kernel.high)))
            return Verdict{
                "",
                fmt::format("An override gives CPUs {} batch {} and high {} in zone {} of node {}, "
                            "where the kernel allows {} and {}.",
                            abbreviate_id_list(group.cpus), limits.batch, limits.high, zone.name,
                            zone.node, kernel.batch, kernel.high_max.value_or(kernel.high)),
                fmt::format("pagetune reset --node {} --zone {} --cpus {}", zone.node,
                            shell_word(zone.name), cpus)};
    }
    return std::nullopt;
}

// Looks first at the zone with the longest waits. If none was traced, it may be any.
Verdict with_cause(Verdict verdict, const Activity& activity, const std::vector<LockWaits>& locks) {
    std::multimap<std::uint64_t, const Zone*, std::greater<>> suspects;
    for (const auto& zone : activity.zones) {
        const auto waits = std::ranges::find_if(locks, [&](const LockWaits& lock) {
            return lock.node == zone.node && lock.zone == zone.name;
        });
        if (waits != locks.end())
            suspects.emplace(waits->lists.nanoseconds + waits->direct.nanoseconds, &zone);
        else if (locks.empty())
            suspects.emplace(zone.managed_pages, &zone);
    }
    for (const auto& [weight, zone] : suspects)
        if (const auto cause = blame_settings(*zone, activity.isolated_cpus))
            return {verdict.id, verdict.text + " " + cause->text, cause->command};
    // noise advises bypass for isolated CPUs, so ending it is no remedy.
    if (const auto cpus = bypassed_cpus({.zones = activity.zones}); !cpus.empty())
        verdict.text += fmt::format(
            " Bypass sends isolated CPUs {} to the lock for every page, so their tasks should "
            "fault their memory in beforehand.",
            abbreviate_id_list(cpus));
    return verdict;
}

// Those with nothing to spare at the start or at the end.
IdList short_nodes(const Activity& activity) {
    IdList nodes;
    for (const auto* zones : {&activity.zones, &activity.zones_after})
        for (const auto& [id, node] : memory_by_node(*zones))
            if (node.managed != 0 && spare_pages(node) == 0)
                nodes.insert(id);
    return nodes;
}

// A command can fill memory and free it again, but not with fewer pages than were spare.
bool could_have_filled_a_node(const Activity& activity) {
    const auto allocated = sum_with_prefix(activity.vmstat, "pgalloc_");
    return activity.zones.empty() ||
           std::ranges::any_of(memory_by_node(activity.zones), [&](const auto& node) {
               return node.second.managed != 0 && allocated >= spare_pages(node.second);
           });
}

Verdict judge_reclaim(const Activity& activity, std::uint64_t stalls) {
    const auto times = plural(stalls, "time");
    if (const auto nodes = short_nodes(activity); !nodes.empty())
        return {"direct-reclaim",
                fmt::format("Memory ran short on node{} {}: allocations had to reclaim it {}.",
                            nodes.size() == 1 ? "" : "s", abbreviate_id_list(nodes), times),
                "pagetune doctor"};
    const auto free = free_pages({.zones = activity.zones_after}) * activity.page_size;
    const auto though = activity.zones_after.empty()
                            ? ""
                            : fmt::format(", with {} free at the end", format_bytes(free));
    if (reclaimed_for_high_orders(activity.vmstat))
        return {"high-order-reclaim",
                fmt::format("Allocations reclaimed memory {}{}. They compacted as often, which "
                            "points to a lack of free blocks of a high order.",
                            times, though),
                "pagetune frag"};
    if (!could_have_filled_a_node(activity))
        return {"direct-reclaim",
                fmt::format("Allocations reclaimed memory {}{}. No node can have run out, so they "
                            "needed a high order or a low zone.",
                            times, though),
                "pagetune frag"};
    return {"direct-reclaim",
            fmt::format("Allocations reclaimed memory {}{}. Either it was short for a while, or "
                        "they needed a high order or a low zone.",
                        times, though),
            "pagetune doctor"};
}

}  // namespace

Verdict judge_memory(const Activity& activity) {
    const auto pressure = pressure_of(activity.vmstat, activity.psi);
    if (const auto kills = pressure.oom_kills.value_or(0); kills != 0) {
        const auto count =
            fmt::format("{} {}", kills == 1 ? "was" : "were", plural(kills, "OOM kill"));
        return {"oom-kills",
                killed_without_shortage(pressure)
                    ? fmt::format("There {}, at a cgroup's limit or by sysrq. The machine's "
                                  "memory did not run short.",
                                  count)
                    : fmt::format("Memory ran out, in the machine or a cgroup: there {}.", count),
                "pagetune doctor"};
    }
    if (!pressure.stalls)
        return {"not-measurable", "Direct reclaim is not counted here."};
    if (*pressure.stalls != 0)
        return judge_reclaim(activity, *pressure.stalls);
    const auto& [recorded, cgroups] = activity.suffering;
    const auto at_limit = [](const Stalls& stalls) {
        return stalls.kind == limit_stall || stalls.kind == high_stall;
    };
    const auto hit_limit = [](const CgroupPressure& cgroup) {
        return cgroup.limit_hits + cgroup.high_hits != 0;
    };
    if ((recorded && std::ranges::any_of(recorded->kinds, at_limit)) ||
        (cgroups && std::ranges::any_of(*cgroups, hit_limit)))
        return {"cgroup-limit", "The machine's memory did not run short, but a cgroup's did."};
    return {"no-shortage", "No allocation had to reclaim the machine's memory."};
}

Verdict judge_locks(const Activity& activity, const std::vector<std::string>& program) {
    if (!activity.observed.locks)
        return {"not-measurable", fmt::format("Zone lock contention is not measurable here: {}.",
                                              activity.observed.why_no_locks)};
    const auto& locks = *activity.observed.locks;
    const auto total = total_waits(locks);
    const auto waited = total.lists.nanoseconds + total.direct.nanoseconds;
    const auto cpu_ns = 1e9 * activity.seconds.value_or(0) * static_cast<double>(activity.cpus);
    const auto share = ratio(waited, cpu_ns);
    const auto pages = sum_with_prefix(activity.vmstat, "pgalloc_") +
                       find_counter(activity.vmstat, "pgfree").value_or(0);
    const auto most = share + max_hold_ns_per_page * ratio(pages, cpu_ns);
    if (most < notable_share)
        return {"not-the-lock",
                fmt::format("With so few pages allocated and freed, waiting for zone locks took "
                            "under {:.0f} % of all CPU time, too little for tuning to matter.",
                            100 * notable_share)};

    const auto measured =
        fmt::format("Waiting for zone locks took at least {:.2f} % of all CPU time", 100 * share);
    if (share < notable_share)
        return with_cause({"inconclusive",
                           measured + ". The kernel does not trace the first waiter, and this "
                                      "many pages could hide much more. A trial can tell.",
                           trial_command(program)},
                          activity, locks);
    const auto lists = ratio(total.lists.nanoseconds, waited);
    if (share * lists < notable_share / 2 || lists < 0.25)
        return {"tuning-cannot-help",
                fmt::format("{}, but {:.0f} % of that was for requests that never use the per-CPU "
                            "lists, where no tuning can help.",
                            measured, 100 * (1 - lists))};
    return with_cause({"tuning-may-help",
                       fmt::format("{}, and {:.0f} % of that was to refill or flush per-CPU lists. "
                                   "Longer lists could help.",
                                   measured, 100 * lists),
                       trial_command(program)},
                      activity, locks);
}

Verdict judge_compaction(const Activity& activity) {
    const auto stalls = find_counter(activity.vmstat, "compact_stall");
    if (!stalls)
        return {"not-measurable", "This kernel does not count compaction."};
    if (*stalls == 0)
        return {"ruled-out", "No allocation waited for compaction, so it is not the cause."};
    if (!activity.observed.compaction)
        return {"possible",
                fmt::format("Allocations waited for compaction {}. For how long is not "
                            "measurable here: {}.",
                            plural(*stalls, "time"), activity.observed.why_no_compaction),
                "pagetune frag"};

    const auto& stalled_tasks = activity.observed.compaction->stalled_tasks;
    const auto worst = std::ranges::find_if(stalled_tasks, [&](const StalledTask& process) {
        return process.longest_ns >= notable_stall_ns ||
               ratio(process.stalls.nanoseconds, 1e9 * activity.seconds.value_or(0)) >=
                   notable_share;
    });
    if (worst == stalled_tasks.end())
        return {"ruled-out", fmt::format("Allocations waited for compaction {}, but too briefly "
                                         "for it to be the cause.",
                                         plural(*stalls, "time"))};
    return {"ruled-in",
            fmt::format("Compaction is a cause: {} ({}) waited {} for it, up to {} at a time.",
                        printable(worst->name), worst->pid,
                        format_nanoseconds(static_cast<double>(worst->stalls.nanoseconds)),
                        format_nanoseconds(static_cast<double>(worst->longest_ns))),
            "pagetune frag"};
}

}  // namespace pagetune
