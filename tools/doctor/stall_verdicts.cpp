// SPDX-License-Identifier: GPL-2.0-only
// Who suffered from stalls, and the setting that fits.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/times.hpp"
#include "base/units.hpp"
#include "doctor/diagnosis.hpp"
#include "doctor/verdicts.hpp"
#include "model/cgroup_owner.hpp"

namespace pagetune {
namespace {

constexpr std::uint64_t second_ns = 1'000'000'000;
constexpr std::uint64_t noticed_stall_ns = 30'000'000;
constexpr double noticed_share = 0.01;
constexpr unsigned largest_cheap_order = 3;

std::string time_text(std::uint64_t nanoseconds) {
    return format_nanoseconds(static_cast<double>(nanoseconds));
}

// A throttle is a part of another stall, which is the one to mend.
const Stalls* worst_of(const std::vector<Stalls>& stalls, const Stalls* like = nullptr) {
    const auto found = std::ranges::find_if(stalls, [&](const Stalls& each) {
        return like != nullptr ? each.kind == like->kind && each.cgroup == like->cgroup
                               : each.kind != throttled_stall;
    });
    return found == stalls.end() ? nullptr : &*found;
}

// In the root cgroup only a process has a name.
const Stalls* worst_sufferer(const StallSummary& summary) {
    const auto* cgroup = worst_of(summary.has_names ? summary.cgroups : summary.kinds);
    const auto* process =
        cgroup != nullptr && cgroup->cgroup.empty() ? worst_of(summary.processes, cgroup) : nullptr;
    return process != nullptr ? process : cgroup;
}

std::string cause_of(const Stalls& stalls) {
    if (stalls.kind == limit_stall)
        return "reclaim at a cgroup's memory.max";
    if (stalls.kind == high_stall)
        return "throttling at a cgroup's memory.high";
    return fmt::format("{}{}", stalls.kind == reclaim_stall ? "direct reclaim" : "compaction",
                       stalls.order == 0 ? "" : fmt::format(" for order {}", stalls.order));
}

// The limit may be a parent's, which the module does not record.
std::string raise_limit(const std::string& cgroup, bool is_high) {
    const auto owner = owner_of(cgroup);
    if (owner.manager == Manager::systemd)
        return fmt::format("raise {} of {} or of its slice, with systemctl set-property",
                           is_high ? "MemoryHigh=" : "MemoryMax=", owner.id);
    return fmt::format("raise memory.{} of {}", is_high ? "high" : "max",
                       cgroup.empty() ? "the cgroup" : cgroup + " or of its parent");
}

std::string setting_for(const Stalls& stalls, const Counters& sysctls) {
    if (stalls.kind == limit_stall || stalls.kind == high_stall)
        return raise_limit(stalls.cgroup, stalls.kind == high_stall);
    if (stalls.kind == reclaim_stall && stalls.order <= largest_cheap_order)
        return wider_watermarks(sysctls);
    return stalls.order >= 9 ? "set transparent_hugepage/defrag to defer, so that no fault waits "
                               "for a huge page; pagetune frag shows why those are scarce"
                             : "pagetune frag";
}

std::string loss_sentence(const StallSummary& summary, const Stalls& worst, std::string_view when) {
    const auto rest = lost_ns(summary.kinds) - std::min(lost_ns(summary.kinds), worst.total_ns);
    return fmt::format(
        "{} lost {}{} to {}, in {} of up to {}.{}{}",
        summary.has_names ? sufferer_name(worst) : "Allocations", time_text(worst.total_ns), when,
        cause_of(worst), plural(worst.count, "stall"), time_text(worst.longest_ns),
        rest > worst.total_ns / 10 ? fmt::format(" Other stalls took {}.", time_text(rest)) : "",
        summary.has_names ? "" : " Only root is told who suffered.");
}

std::string between(const History& history, std::span<const Minute> minutes) {
    return fmt::format(" between {} and {}",
                       format_minute(minutes.front().start_ms, history.now_ms),
                       format_minute(minutes.back().end_ms, minutes.front().start_ms));
}

Verdict judge_summary(const StallSummary& summary, double seconds, std::string_view when,
                      const Counters& sysctls) {
    const auto* worst = worst_sufferer(summary);
    if (worst == nullptr)
        return {"no-stalls", "No process stalled for memory."};
    const auto longest = std::ranges::max(summary.kinds, {}, &Stalls::longest_ns).longest_ns;
    if (longest < noticed_stall_ns &&
        ratio(lost_ns(summary.kinds), seconds * second_ns) < noticed_share)
        return {"brief", fmt::format("Stalls for memory took {} in all, too little to be felt.",
                                     time_text(lost_ns(summary.kinds)))};
    return {worst->kind, loss_sentence(summary, *worst, when), setting_for(*worst, sysctls)};
}

Verdict judge_cgroups(const std::vector<CgroupPressure>& cgroups) {
    if (cgroups.empty())
        return {"no-stalls", "No cgroup below the root has counted a wait for memory."};
    const auto& worst = cgroups[0];
    const bool is_high = worst.high_hits > worst.limit_hits;
    const auto hits = std::max(worst.high_hits, worst.limit_hits);
    const auto name = sufferer_name({.cgroup = worst.cgroup});
    const auto waited =
        worst.waited_us ? fmt::format("waited {} for memory", time_text(1000 * *worst.waited_us))
                        : "waited for memory";
    if (hits == 0)
        return {"waiting", fmt::format("{} {}, but not at a limit of its own.", name, waited),
                "pagetune doctor"};
    return {std::string(is_high ? high_stall : limit_stall),
            fmt::format("{} {}, and hit its memory.{} {}.", name, waited, is_high ? "high" : "max",
                        plural(hits, "time")),
            raise_limit(worst.cgroup, is_high)};
}

}  // namespace

std::string sufferer_name(const Stalls& stalls) {
    if (stalls.pid != 0)
        return fmt::format("{} ({})", stalls.name, stalls.pid);
    return stalls.cgroup.empty() ? "The root cgroup" : owner_of(stalls.cgroup).name;
}

Verdict judge_stalls(const Activity& activity) {
    const auto& [recorded, cgroups] = activity.suffering;
    if (recorded)
        return judge_summary(*recorded, activity.seconds.value_or(0), "", activity.sysctls);
    if (cgroups)
        return judge_cgroups(*cgroups);
    return {"not-measurable",
            "Who stalled is not measurable here: that needs the module's stat hook, or the cgroups "
            "of a running machine."};
}

Verdict judge_history(const History& history, std::span<const Minute> minutes,
                      const Counters& sysctls) {
    if (minutes.empty())
        return {"not-covered", "The history does not cover that time."};
    const auto episode = worst_episode(minutes);
    const auto span = span_of(history, episode);
    auto verdict =
        judge_summary(summarize(history, episode), ratio(span.end_ms - span.start_ms, 1e3),
                      episode.empty() ? "" : between(history, episode), sysctls);
    if (verdict.id == "brief")
        verdict.text = "At their worst" + between(history, episode) + ": " + verdict.text;
    return verdict;
}

void check_history(const Snapshot& snapshot, std::vector<Finding>& findings) {
    if (!snapshot.history)
        return;
    const auto& history = *snapshot.history;
    const auto episode = worst_episode(history.minutes);
    const auto summary = summarize(history, episode);
    const auto* worst = worst_sufferer(summary);
    const auto lost = lost_ns(summary.kinds);
    if (worst == nullptr || lost < second_ns)
        return;
    const auto span = span_of(history, episode);
    const bool hurts = worst->longest_ns >= second_ns ||
                       ratio(worst->total_ns / 1'000'000, span.end_ms - span.start_ms) >= 0.02;
    findings.push_back({"stalled",
                        hurts ? Severity::warning : Severity::info,
                        fmt::format("{} pagetune stat --since {} shows the minutes.",
                                    loss_sentence(summary, *worst, between(history, episode)),
                                    shell_word(format_minute(span.start_ms, history.now_ms))),
                        setting_for(*worst, snapshot.sysctls),
                        {{"lost_ns", lost}, {"start_ms", span.start_ms}, {"end_ms", span.end_ms}}});
}

void add_gaps_in_history(const Snapshot& snapshot, std::vector<std::string>& gaps) {
    const auto& history = snapshot.history;
    if (history && !history->minutes.empty())
        gaps.push_back(fmt::format("who stalled before {}, when the history begins",
                                   format_minute(history->minutes[0].start_ms, history->now_ms)));
    else if (find_counter(snapshot.psi, "some").value_or(0) >= second_ns / 1000 ||
             sum_with_prefix(snapshot.vmstat, "allocstall") >= 100)
        gaps.emplace_back(
            "who stalled and when, since no history is kept (pagetune hooks attach stat)");
}

}  // namespace pagetune
