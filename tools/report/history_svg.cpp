// SPDX-License-Identifier: GPL-2.0-only
// Three plots on one axis of time: the time lost, the distance to min, and the free huge blocks.
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/times.hpp"
#include "base/units.hpp"
#include "doctor/verdicts.hpp"
#include "report/history.hpp"
#include "report/pressure.hpp"
#include "report/svg.hpp"

namespace pagetune {
namespace {

constexpr double plot_left = 80;
constexpr double plot_width = 880;
constexpr double stalls_top = 50;
constexpr double stalls_height = 200;
constexpr double levels_height = 70;
constexpr double plot_gap = 40;
constexpr double plots_bottom = stalls_top + stalls_height + 2 * (plot_gap + levels_height);

constexpr std::array<std::pair<std::string_view, const char*>, 4> stall_colours = {
    {{reclaim_stall, "#d55e00"},
     {limit_stall, "#0072b2"},
     {high_stall, "#56b4e9"},
     {compaction_stall, "#e69f00"}}};

double x_of(TimeSpan span, std::uint64_t time_ms) {
    const auto time = std::clamp(time_ms, span.start_ms, span.end_ms);
    return plot_left + plot_width * ratio(time - span.start_ms, span.end_ms - span.start_ms);
}

std::string svg_label(double x, double y, const char* anchor, const std::string& text) {
    return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n", x, y, anchor,
                       xml_text(text));
}

std::string svg_bar(TimeSpan span, TimeSpan part, double top, double height, const char* colour,
                    const std::string& tooltip) {
    const auto x = x_of(span, part.start_ms);
    return fmt::format(
        "<rect x='{:.2f}' y='{:.2f}' width='{:.2f}' height='{:.2f}' fill='{}'><title>{}</title>"
        "</rect>\n",
        x, top, std::max(x_of(span, part.end_ms) - x, 1.5), height, colour, xml_text(tooltip));
}

std::string plot_frame(double top, double height, const char* title, const std::string& highest,
                       const std::string& lowest) {
    return fmt::format("<rect x='{}' y='{}' width='{}' height='{}' fill='none' stroke='#999'/>\n",
                       plot_left, top, plot_width, height) +
           svg_label(plot_left, top - 6, "start", title) +
           svg_label(plot_left - 6, top + 10, "end", highest) +
           svg_label(plot_left - 6, top + height, "end", lowest);
}

std::string stalls_plot(TimeSpan span, std::span<const Minute> minutes) {
    std::uint64_t peak = 0;
    for (const auto& minute : minutes)
        peak = std::max(peak, lost_ns(minute.kinds));
    std::string body;
    for (const auto& minute : minutes) {
        const auto sorted = merge_minutes({&minute, 1});
        double top = stalls_top + stalls_height;
        for (const auto& [kind, colour] : stall_colours) {
            const auto stalls = std::ranges::find(sorted.kinds, kind, &Stalls::kind);
            if (stalls == sorted.kinds.end())
                continue;
            const auto worst = std::ranges::find(sorted.cgroups, kind, &Stalls::kind);
            const auto height = stalls_height * ratio(stalls->total_ns, peak);
            body += svg_bar(
                span, {minute.start_ms, minute.end_ms}, top -= height, height, colour,
                fmt::format("{}: {}, {}{}", format_time(minute.start_ms, "%R"), kind,
                            format_nanoseconds(static_cast<double>(stalls->total_ns)),
                            worst == sorted.cgroups.end() ? "" : "; " + sufferer_name(*worst)));
        }
    }
    double x = plot_left + plot_width - 580;
    const auto add_to_legend = [&](std::string_view name, const char* colour) {
        body += fmt::format("<rect x='{}' y='{}' width='10' height='10' fill='{}'/>\n", x,
                            stalls_top - 16, colour) +
                svg_label(x + 14, stalls_top - 6, "start", std::string(name));
        x += 115;
    };
    for (const auto& [kind, colour] : stall_colours)
        add_to_legend(kind, colour);
    add_to_legend("kill or failure", "black");
    return body + plot_frame(stalls_top, stalls_height, "Time lost in each minute",
                             format_nanoseconds(static_cast<double>(peak)), "0");
}

using LevelOf = std::function<std::optional<std::int64_t>(const Minute&)>;

std::string level_plot(TimeSpan span, std::span<const Minute> minutes, double top,
                       const char* title, const LevelOf& level_of,
                       const std::function<std::string(std::int64_t)>& words) {
    std::int64_t lowest = 0;
    std::int64_t highest = 0;
    for (const auto& minute : minutes) {
        lowest = std::min(lowest, level_of(minute).value_or(0));
        highest = std::max(highest, level_of(minute).value_or(0));
    }
    std::string body;
    for (const auto& minute : minutes)
        if (const auto level = level_of(minute))
            body +=
                svg_bar(span, {minute.start_ms, minute.end_ms},
                        top + (levels_height - 2) * (1 - ratio(*level - lowest, highest - lowest)),
                        2, *level <= 0 ? "#d55e00" : "#009e73",
                        format_time(minute.start_ms, "%R: ") + words(*level));
    return body + plot_frame(top, levels_height, title, words(highest), words(lowest));
}

std::string time_axis(TimeSpan span) {
    std::uint64_t step = 0;
    for (const std::uint64_t minutes : {1, 2, 5, 10, 15, 30, 60, 120, 180, 360})
        if (step = minutes * 60'000; (span.end_ms - span.start_ms) / step <= 12)
            break;
    step = std::max(step, (span.end_ms - span.start_ms) / 13);
    std::string body;
    for (auto time = (span.start_ms + step - 1) / step * step; time <= span.end_ms; time += step)
        body += svg_label(x_of(span, time), plots_bottom + 18, "middle", format_time(time, "%R"));
    return body;
}

}  // namespace

std::string history_svg(const Snapshot& machine, const History& history, TimeSpan asked) {
    const auto minutes = minutes_in(history, asked);
    const auto span = minutes.empty() ? asked : span_of(history, minutes);
    const auto title = fmt::format("Stalls from {} to {}", format_time(span.start_ms, "%F %R"),
                                   format_time(span.end_ms, "%F %R %Z"));
    auto body = svg_label(0, 10, "start", title);
    for (const auto& gap : uncovered(history, span))
        body += svg_bar(span, gap, stalls_top, plots_bottom - stalls_top, "#ddd", "Not covered");
    const auto levels_top = stalls_top + stalls_height + plot_gap;
    body += stalls_plot(span, minutes) +
            level_plot(span, minutes, levels_top, "Free memory above min, in the lowest zone",
                       least_distance,
                       [&](std::int64_t pages) { return signed_bytes(pages, machine.page_size); }) +
            level_plot(
                span, minutes, levels_top + levels_height + plot_gap, "Free huge blocks",
                [](const Minute& minute) { return minute.huge_blocks; },
                [](std::int64_t blocks) { return fmt::to_string(blocks); });
    for (const auto& event : history.events.value_or(std::vector<LoggedEvent>()))
        if (event.time_ms >= span.start_ms && event.time_ms <= span.end_ms)
            body += svg_bar(span, {event.time_ms, event.time_ms}, stalls_top, stalls_height,
                            "black", format_time(event.time_ms, "%T ") + event.text);
    return svg_document(xml_text(title), plot_left + plot_width + 20, plots_bottom + 24,
                        body + time_axis(span));
}

}  // namespace pagetune
