// SPDX-License-Identifier: GPL-2.0-only
#include "report/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "base/times.hpp"
#include "base/units.hpp"
#include "report/activity.hpp"
#include "report/pressure.hpp"
#include "report/stalls.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

constexpr std::size_t most_timeline_rows = 40;
constexpr std::size_t most_events_in_row = 3;
constexpr double bar_width = 20;

bool is_eventful(const Minute& minute) {
    return !minute.kinds.empty() || minute.kills != 0 || !minute.changes.empty();
}

std::vector<LoggedEvent> events_in(const History& history, TimeSpan span) {
    std::vector<LoggedEvent> events;
    for (const auto& event : history.events.value_or(events))
        if (event.time_ms >= span.start_ms && event.time_ms < span.end_ms)
            events.push_back(event);
    return events;
}

// Runs of minutes that start in the same step of the clock. Those with nothing in them are left
// out.
std::vector<Minute> in_steps(const History& history, std::span<const Minute> minutes,
                             std::uint64_t step_minutes) {
    const auto step_of = [&](const Minute& minute) {
        return minute.start_ms / 60'000 / step_minutes;
    };
    std::vector<Minute> steps;
    for (auto first = minutes.begin(); first != minutes.end();) {
        const auto end = std::find_if(first, minutes.end(), [&](const Minute& minute) {
            return step_of(minute) != step_of(*first);
        });
        if (std::any_of(first, end, is_eventful) ||
            !events_in(history, {first->start_ms, end[-1].end_ms}).empty())
            steps.push_back(merge_minutes({first, end}));
        first = end;
    }
    return steps;
}

std::string notes_of(const History& history, const Minute& step) {
    const auto events = events_in(history, {step.start_ms, step.end_ms});
    std::string text;
    for (std::size_t index = 0; index < std::min(events.size(), most_events_in_row); index++)
        text += wrap(
            fmt::format("{} {}", format_time(events[index].time_ms, "%T"), events[index].text), 4);
    if (events.size() > most_events_in_row)
        text += fmt::format("    and {} more in the log\n", events.size() - most_events_in_row);
    if (step.kills != 0 && events.empty())
        text += fmt::format("    {}\n", plural(step.kills, "OOM kill"));
    if (!step.changes.empty())
        text += wrap(fmt::format("pagetune: {}", fmt::join(step.changes, ", ")), 4);
    return text;
}

Row timeline_row(const Snapshot& machine, const History& history, const Minute& step,
                 std::uint64_t peak) {
    const auto lost = lost_ns(step.kinds);
    const auto distance = least_distance(step);
    const auto* worst = step.cgroups.empty() ? nullptr
                        : step.cgroups[0].cgroup.empty() && !step.processes.empty()
                            ? step.processes.data()
                            : step.cgroups.data();
    return {format_minute(step.start_ms, history.now_ms),
            lost == 0 ? "-" : format_nanoseconds(static_cast<double>(lost)),
            std::string(std::lround(std::ceil(bar_width * ratio(lost, peak))), '#'),
            distance ? signed_bytes(*distance, machine.page_size) : "",
            step.huge_blocks ? fmt::to_string(*step.huge_blocks) : "",
            worst != nullptr     ? sufferer_name(*worst) + ", " + worst->kind
            : step.kinds.empty() ? ""
                                 : step.kinds[0].kind};
}

std::string timeline_text(const Snapshot& machine, const History& history,
                          std::span<const Minute> minutes) {
    std::vector<Minute> steps;
    std::uint64_t step_minutes = 0;
    for (const std::uint64_t length : {1, 2, 5, 10, 15, 30, 60})
        if (steps = in_steps(history, minutes, step_minutes = length);
            steps.size() <= most_timeline_rows)
            break;
    if (steps.empty())
        return "";
    std::uint64_t peak = 0;
    for (const auto& step : steps)
        peak = std::max(peak, lost_ns(step.kinds));
    std::vector<Row> rows = {{"TIME", "LOST", "", "ABOVE MIN", "HUGE BLOCKS", "WORST"}};
    for (const auto& step : steps)
        rows.push_back(timeline_row(machine, history, step, peak));
    const auto table = format_table("lrlrrl", rows);
    const auto lines = split(table, '\n');
    auto text = fmt::format("\nIn steps of {}, without the calm ones:\n{}\n",
                            plural(step_minutes, "minute"), lines[0]);
    for (std::size_t index = 0; index < steps.size(); index++)
        text += fmt::format("{}\n{}", lines.at(index + 1), notes_of(history, steps[index]));
    return text;
}

Json minute_json(const History& history, const Minute& minute) {
    const auto stalls = summary_report(summarize(history, {&minute, 1})).json;
    return {{"start_ms", minute.start_ms},
            {"end_ms", minute.end_ms},
            {"lost_ns", lost_ns(minute.kinds)},
            {"kinds", stalls["kinds"]},
            {"cgroups", stalls["cgroups"]},
            {"least_pages_above_min", minute.distances},
            {"least_free_huge_blocks", or_null(minute.huge_blocks)},
            {"lock_waits", minute.lock_waits},
            {"lock_wait_ns", minute.lock_wait_ns},
            {"oom_kills", minute.kills},
            {"changes", minute.changes}};
}

std::string levels_text(const Snapshot& machine, const Minute& all) {
    std::vector<std::string> zones;
    for (const auto& [zone, pages] : all.distances)
        zones.push_back(fmt::format("node {} {}", zone, signed_bytes(pages, machine.page_size)));
    auto text = fmt::format("At their lowest, the zones were this far above min: {}.",
                            fmt::join(zones, ", "));
    if (all.huge_blocks)
        text += fmt::format(" Free huge blocks: at least {}.", *all.huge_blocks);
    text += is_on(machine, "lock-stat")
                ? fmt::format(" Zone locks: {}, for {}.", plural(all.lock_waits, "traced wait"),
                              format_nanoseconds(static_cast<double>(all.lock_wait_ns)))
                : " Waits for zone locks are not measurable here.";
    return wrap(text + fmt::format(" OOM kills: {}.", all.kills));
}

std::string gaps_text(const History& history, const std::vector<TimeSpan>& gaps) {
    std::string text;
    for (const auto& gap : gaps)
        text += wrap(fmt::format("Not covered: {} to {}.", format_time(gap.start_ms, "%F %T"),
                                 format_time(gap.end_ms, "%F %T")));
    for (const std::string kind : {PAGETUNE_STALL_KIND_NAMES})
        if (!history.totals.contains(kind))
            text += fmt::format("This kernel does not show stalls of the kind {}.\n", kind);
    if (!history.events)
        text += "The kernel's log could not be read with its times, so failures are left out.\n";
    return text;
}

}  // namespace

Report history_report(const Snapshot& machine, const History& history, TimeSpan asked) {
    const auto minutes = minutes_in(history, asked);
    const auto covered = span_of(history, minutes);
    const auto gaps = uncovered(history, asked);
    const auto stalls = summary_report(summarize(history, minutes));
    const auto verdict = judge_history(history, minutes, machine.sysctls);
    Json json = {{"start_ms", minutes.empty() ? Json() : Json(covered.start_ms)},
                 {"end_ms", minutes.empty() ? Json() : Json(covered.end_ms)},
                 {"uncovered", Json::array()},
                 {"stalls", stalls.json},
                 {"events", history.events ? Json::array() : Json()},
                 {"minutes", Json::array()},
                 {"verdicts", {{"stalls", verdict_json(verdict)}}}};
    for (const auto& gap : gaps)
        json["uncovered"].push_back({{"start_ms", gap.start_ms}, {"end_ms", gap.end_ms}});
    for (const auto& event : events_in(history, {covered.start_ms, covered.end_ms + 1}))
        json["events"].push_back({{"time_ms", event.time_ms}, {"text", event.text}});
    for (const auto& minute : minutes)
        json["minutes"].push_back(minute_json(history, minute));

    const auto body = minutes.empty()
                          ? ""
                          : fmt::format("From {} to {}, on the whole machine:\n{}{}\n{}",
                                        format_time(covered.start_ms, "%F %T"),
                                        format_time(covered.end_ms, "%F %T %Z"), stalls.text,
                                        timeline_text(machine, history, minutes),
                                        levels_text(machine, merge_minutes(minutes)));
    return {json, body + gaps_text(history, gaps) + "\nVerdict:\n" + verdict_text(verdict)};
}

}  // namespace pagetune
