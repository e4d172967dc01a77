// SPDX-License-Identifier: GPL-2.0-only
#include "model/activity.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "model/units.hpp"

namespace pagetune {
namespace {

// Below this share of the time, waiting is not what makes a machine slow.
constexpr double notable_share = 0.01;
constexpr std::uint64_t notable_stall_ns = 30'000'000;

void add(Waits& total, const Waits& more) {
    total.count += more.count;
    total.nanoseconds += more.nanoseconds;
}

std::string trial_command(const std::vector<std::string>& program) {
    std::string command = "pagetune trial --sweep --";
    for (const auto& word : program)
        command += " " + shell_word(word);
    return program.empty() ? command + " COMMAND" : command;
}

}  // namespace

Counters growth(const Counters& before, const Counters& after) {
    Counters grown;
    for (const auto& [name, value] : after)
        grown[name] = value - std::min(value, find_counter(before, name).value_or(0));
    return grown;
}

std::uint64_t sum_with_prefix(const Counters& counters, std::string_view prefix) {
    std::uint64_t sum = 0;
    for (const auto& [name, value] : counters)
        sum += name.starts_with(prefix) ? value : 0;
    return sum;
}

LockWaits total_waits(const std::vector<LockWaits>& zones) {
    LockWaits total;
    for (const auto& zone : zones) {
        add(total.lists, zone.lists);
        add(total.direct, zone.direct);
        total.histogram.resize(std::max(total.histogram.size(), zone.histogram.size()));
        for (std::size_t bucket = 0; bucket < zone.histogram.size(); bucket++)
            total.histogram[bucket] += zone.histogram[bucket];
    }
    return total;
}

void rank(CompactionDetail& detail, std::size_t keep) {
    std::map<std::uint32_t, Sufferer> processes;
    for (const auto& thread : detail.sufferers) {
        auto& process =
            processes.try_emplace(thread.pid, Sufferer{thread.pid, thread.name}).first->second;
        add(process.stalls, thread.stalls);
        process.longest_ns = std::max(process.longest_ns, thread.longest_ns);
    }
    detail.sufferers.clear();
    for (const auto& [pid, process] : processes)
        detail.sufferers.push_back(process);
    std::ranges::stable_sort(detail.sufferers, std::greater(),
                             [](const Sufferer& s) { return s.stalls.nanoseconds; });
    std::ranges::stable_sort(detail.blocks, std::greater(),
                             [](const RepeatedBlock& b) { return b.rescans + b.revisits; });
    detail.sufferers.resize(std::min(keep, detail.sufferers.size()));
    detail.blocks.resize(std::min(keep, detail.blocks.size()));
}

Verdict judge_locks(const Activity& activity, const std::vector<std::string>& program) {
    if (!activity.observed.locks)
        return {"not-measurable", fmt::format("Zone lock contention is not measurable here: {}.",
                                              activity.observed.why_no_locks)};
    const auto total = total_waits(*activity.observed.locks);
    const auto waited = total.lists.nanoseconds + total.direct.nanoseconds;
    const auto share =
        ratio(waited, 1e9 * activity.seconds.value_or(0) * static_cast<double>(activity.cpus));
    const auto measured =
        fmt::format("Waiting for zone locks took at least {:.2f} % of all CPU time", 100 * share);
    if (share < notable_share)
        return {"not-the-lock", measured + ", too little for tuning to matter."};
    const auto lists = ratio(total.lists.nanoseconds, waited);
    if (share * lists < notable_share / 2 || lists < 0.25)
        return {"tuning-cannot-help",
                fmt::format("{}, but {:.0f} % of that went round the per-CPU lists, where no "
                            "tuning can help.",
                            measured, 100 * (1 - lists))};
    return {"tuning-may-help",
            fmt::format("{}, and {:.0f} % of that was to refill or flush per-CPU lists. Longer "
                        "lists could help.",
                        measured, 100 * lists),
            trial_command(program)};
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

    const auto& sufferers = activity.observed.compaction->sufferers;
    const auto worst = std::ranges::find_if(sufferers, [&](const Sufferer& process) {
        return process.longest_ns >= notable_stall_ns ||
               ratio(process.stalls.nanoseconds, 1e9 * activity.seconds.value_or(0)) >=
                   notable_share;
    });
    if (worst == sufferers.end())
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
