// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/stalls.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "client/blocks.hpp"
#include "client/history.hpp"
#include "model/cgroup_owner.hpp"
#include "system/cgroup_pressure.hpp"
#include "system/logs.hpp"

namespace pagetune {
namespace {

constexpr std::size_t max_logged_events = 1000;

std::optional<History> history_since(const std::optional<History>& earlier, const Access& access) {
    const bool goes_on = earlier && !earlier->minutes.empty();
    try {
        return read_history(*access.connect(),
                            goes_on ? earlier->minutes.back().number : open_minute);
    } catch (const Error& error) {
        if (!is_module_gone(error))
            throw;
        return std::nullopt;
    }
}

// Minutes count from 1 again when the hook is attached anew.
bool is_same_history(const History& before, const History& after) {
    return !before.minutes.empty() && !after.minutes.empty() &&
           before.minutes.back().number <= after.minutes.front().number &&
           std::ranges::all_of(before.totals, [&](const auto& kind) {
               const auto found = after.totals.find(kind.first);
               return found != after.totals.end() && found->second.total_ns >= kind.second.total_ns;
           });
}

std::string describe_report(const MemoryReport& report) {
    if (report.victims.empty())
        return is_oom(report.kind)
                   ? "the OOM killer found nothing to kill"
                   : fmt::format(
                         "{} failed to allocate{}", report.task,
                         report.asked.order ? fmt::format(" order {}", *report.asked.order) : "");
    const auto& victim = report.victims[0];
    const auto owner = owner_of(victim.cgroup.empty() ? report.cgroup.path : victim.cgroup).name;
    return fmt::format("{} ({}){} was killed{}", victim.name, victim.pid,
                       owner.empty() ? "" : " in " + owner,
                       report.kind == ReportKind::cgroup_oom ? " at a cgroup's limit" : "");
}

// "123.456789"
std::optional<std::uint64_t> to_log_clock_ms(std::string_view time) {
    const auto seconds = take_digits(time);
    const auto thousandths = to_number(time.substr(std::min<std::size_t>(1, time.size()), 3));
    return seconds && thousandths ? std::optional(*seconds * 1000 + *thousandths) : std::nullopt;
}

}  // namespace

Suffering watch_stalls(StallWatch& watch, const Access& access) {
    StallWatch now{history_since(watch.history, access)};
    Suffering suffering;
    if (!now.history)
        now.cgroups =
            read_cgroup_pressures(access.host.sys, watch.cgroups.value_or(CgroupPressures()));
    if (now.history && watch.history && is_same_history(*watch.history, *now.history))
        suffering.recorded = stalls_between(*watch.history, *now.history);
    else if (now.cgroups && watch.cgroups)
        suffering.cgroups = pressure_between(*watch.cgroups, *now.cgroups);
    watch = std::move(now);
    return suffering;
}

std::optional<History> read_whole_history(Module& module) {
    auto history = read_history(module, whole_history);
    if (!history || !history->has_names)
        return history;
    std::vector<LoggedEvent> events;
    bool has_times = true;
    const auto lines = read_live_log([&](const MemoryReport& report) {
        const auto clock = to_log_clock_ms(report.time);
        const auto time = clock ? wall_time_of(*history, *clock) : std::nullopt;
        has_times &= clock.has_value();
        if (time && is_failure(report.kind) && events.size() < max_logged_events)
            events.push_back({*time, printable(describe_report(report))});
    });
    if (lines && has_times)
        history->events = events;
    return history;
}

void add_history_and_pins(Snapshot& machine, const Access& access) {
    if (machine.features.empty())
        return;
    try {
        const auto module = access.connect();
        machine.history = read_whole_history(*module);
        machine.pinned = count_pinned_blocks(*module, machine);
    } catch (const Error& error) {
        if (!is_module_gone(error))
            throw;
    }
}

}  // namespace pagetune
