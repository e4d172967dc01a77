// SPDX-License-Identifier: GPL-2.0-only
#include "report/live_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/activity.hpp"
#include "report/pressure.hpp"
#include "report/stalls.hpp"

namespace pagetune {
namespace {

using Trend = std::deque<double>;

constexpr std::size_t longest_history = 100;
constexpr std::size_t watermark_width = 15;
constexpr std::array sort_names = {"cached", "fill", "CPU", "change"};

// One line of either table.
struct Gauge {
    Id cpu = 0;
    std::string label;
    std::uint64_t pages = 0;
    std::uint64_t high = 0;
    Trend history;
    double change = 0;      // pages per second
    std::string watermark;  // only of a zone
};

void remember(Trend& history, double value) {
    history.push_back(value);
    if (history.size() > longest_history)
        history.pop_front();
}

std::string sparkline(const Trend& history, std::size_t width) {
    constexpr std::string_view levels = "_.:-=+*#";
    const auto first = history.end() - std::ptrdiff_t(std::min(width, history.size()));
    std::string line;
    for (auto value = first; value != history.end(); ++value)
        line += levels[std::lround(std::ceil(
            (levels.size() - 1) * ratio(*value, *std::max_element(first, history.end()))))];
    return line;
}

void add_history(Gauge& gauge, const Trend& history, double interval) {
    gauge.history = history;
    if (history.size() > 1)
        gauge.change = ratio(history.back() - history[history.size() - 2], interval);
}

std::vector<Gauge> zone_gauges(LiveView& view) {
    std::vector<Gauge> gauges;
    for (const auto& zone : view.now.zones) {
        Gauge gauge{.label = fmt::format("{} {}", zone.node, zone.name),
                    .pages = cached_pages(zone),
                    .watermark = fmt::format("{:>{}}", nearest_watermark(zone, view.now.page_size),
                                             watermark_width)};
        for (const auto& pageset : zone.cpus)
            gauge.high += pageset.high;
        add_history(gauge, view.zone_history[{zone.node, zone.name}], view.interval);
        gauges.push_back(gauge);
    }
    return gauges;
}

std::vector<Gauge> cpu_gauges(LiveView& view) {
    std::map<Id, Gauge> by_cpu;
    for (const auto& zone : view.now.zones)
        for (const auto& pageset : zone.cpus) {
            auto& gauge = by_cpu[pageset.cpu];
            gauge.pages += pageset.count;
            gauge.high += pageset.high;
            if (pageset.bypass || pageset.wanted)
                gauge.label = pageset.bypass ? " bypass" : " set";
        }
    std::vector<Gauge> gauges;
    for (auto& [cpu, gauge] : by_cpu) {
        gauge.cpu = cpu;
        gauge.label = fmt::format("{}{}{}", cpu,
                                  view.now.topology.isolated.contains(cpu) ? "i" : "", gauge.label);
        add_history(gauge, view.cpu_history[cpu], view.interval);
        gauges.push_back(gauge);
    }
    std::ranges::stable_sort(gauges, std::greater(), [&](const Gauge& gauge) {
        return view.sort == SortKey::cached ? static_cast<double>(gauge.pages)
               : view.sort == SortKey::fill ? ratio(gauge.pages, gauge.high)
               : view.sort == SortKey::cpu  ? 0
                                            : std::abs(gauge.change);
    });
    return gauges;
}

// The bar and the history share what the numbers leave.
std::size_t graphic_width(std::size_t columns) {
    return (std::clamp<std::size_t>(columns, 58, 200) - 52) / 2;
}

std::string heading(std::string_view first, std::string_view watermark, std::size_t columns) {
    return fmt::format("\t{:<12}{:>10}{:>10} {:<{}}{:>9}{}  HISTORY", first, "ON LISTS", "HIGH",
                       "FILL", graphic_width(columns - std::min(columns, watermark.size())) + 7,
                       "PAGES/S", watermark);
}

std::string gauge_line(const Gauge& gauge, std::uint64_t page_size, std::size_t columns) {
    const auto width = graphic_width(columns - std::min(columns, gauge.watermark.size()));
    const auto fill = std::min(ratio(gauge.pages, gauge.high), 9.99);
    const std::string bar(std::lround(std::min(fill, 1.0) * static_cast<double>(width)), '|');
    return fmt::format("{:<12.12}{:>10}{:>10} [{:<{}}]{:>4.0f}%{:>+9.0f}{}  {}",
                       printable(gauge.label), format_bytes(gauge.pages * page_size),
                       format_bytes(gauge.high * page_size), bar, width, 100 * fill, gauge.change,
                       gauge.watermark, sparkline(gauge.history, width));
}

std::string pressure_line(const LiveView& view) {
    const auto recent = view.recent.value_or(Pressure());
    const auto rate = [&](std::optional<std::uint64_t> count, double scale) {
        return count ? fmt::format("{:.0f}", scale * ratio(*count, view.interval)) : "-";
    };
    const auto kills = pressure_of(view.now.vmstat, {}).oom_kills;
    const auto* guard = if_enabled(view.now, "guard");
    return fmt::format(
        "Direct reclaim {}/s  PSI some {} %, full {} %  Totals: {}{}", rate(recent.stalls, 1),
        rate(recent.some_us, 1e-4), rate(recent.full_us, 1e-4),
        kills ? plural(*kills, "OOM kill") : "- OOM kills",
        guard != nullptr
            ? fmt::format(", {} averted", find_counter(guard->counts, "kills_averted").value_or(0))
            : "");
}

std::vector<std::string> summary_lines(const LiveView& view, std::size_t columns) {
    const auto& now = view.now;
    const auto rate = [](std::optional<double> n) { return n ? fmt::format("{:.0f}", *n) : "-"; };
    const auto rates = fmt::format("Pages a second: {:>8} allocated, {:>8} freed  ",
                                   rate(view.allocated_per_second), rate(view.freed_per_second));
    return {fmt::format("{} on per-CPU lists, {} free, of {}{}",
                        format_bytes(cached_pages(now) * now.page_size),
                        format_bytes(free_pages(now) * now.page_size),
                        format_bytes(managed_pages(now) * now.page_size),
                        now.from_module ? "" : " (no module)"),
            rates + sparkline(view.allocation_history, columns - std::min(columns, rates.size())),
            pressure_line(view)};
}

}  // namespace

void add_sample(LiveView& view, Snapshot snapshot, double seconds) {
    if (!view.now.vmstat.empty() && seconds > 0) {
        const auto grown = growth(view.now.vmstat, snapshot.vmstat);
        view.allocated_per_second = ratio(sum_with_prefix(grown, "pgalloc_"), seconds);
        view.freed_per_second = ratio(find_counter(grown, "pgfree").value_or(0), seconds);
        view.recent = pressure_of(grown, growth(view.now.psi, snapshot.psi));
        remember(view.allocation_history, *view.allocated_per_second);
    }
    std::map<Id, double> by_cpu;
    for (const auto& zone : snapshot.zones) {
        remember(view.zone_history[{zone.node, zone.name}],
                 static_cast<double>(cached_pages(zone)));
        for (const auto& pageset : zone.cpus)
            by_cpu[pageset.cpu] += pageset.count;
    }
    for (const auto& [cpu, pages] : by_cpu)
        remember(view.cpu_history[cpu], pages);
    view.now = std::move(snapshot);
    view.interval = seconds;
}

std::vector<std::string> render(LiveView& view, std::size_t columns, std::size_t rows) {
    auto lines = summary_lines(view, columns);
    const char* mark = "\t";
    for (const auto& line : suffering_lines(view.suffering))
        lines.push_back(std::exchange(mark, "") + line);
    auto zones = zone_gauges(view);
    const auto all_zones = zones.size();
    if (all_zones > rows / 3) {
        std::ranges::stable_sort(zones, std::greater(), &Gauge::pages);
        zones.resize(rows / 3);
    }
    lines.push_back(heading(
        zones.size() < all_zones ? fmt::format("ZONE {}/{}", zones.size(), all_zones) : "NODE ZONE",
        fmt::format("{:>{}}", "WATERMARK", watermark_width), columns));
    for (const auto& zone : zones)
        lines.push_back(gauge_line(zone, view.now.page_size, columns));

    const auto cpus = cpu_gauges(view);
    lines.push_back(heading("CPU", "", columns));
    const auto shown = std::min(cpus.size(), rows - std::min(rows, lines.size() + 1));
    view.first_row = std::min(view.first_row, cpus.size() - shown);
    for (std::size_t row = view.first_row; row < view.first_row + shown; row++)
        lines.push_back(gauge_line(cpus[row], view.now.page_size, columns));
    lines.push_back(
        fmt::format("\tCPUs {}-{} of {} by {}; i = isolated.  s sort, arrows scroll, q quit",
                    view.first_row + 1, view.first_row + shown, cpus.size(),
                    sort_names.at(static_cast<std::size_t>(view.sort))));
    return lines;
}

}  // namespace pagetune
