// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"
#include "jobs/stalls.hpp"
#include "report/json.hpp"
#include "report/live_view.hpp"
#include "report/pressure.hpp"
#include "report/stalls.hpp"
#include "system/cpus.hpp"
#include "system/process.hpp"
#include "system/terminal.hpp"

namespace pagetune {
namespace {

void print_frame(LiveView& view, Format format) {
    if (format == Format::json) {
        auto json = pagesets_json(view.now);
        json["allocated_per_second"] = or_null(view.allocated_per_second);
        json["freed_per_second"] = or_null(view.freed_per_second);
        json["pressure"] = pressure_json(pressure_of(view.now.vmstat, view.now.psi));
        json["interval_seconds"] = view.recent ? Json(view.interval) : Json();
        json["interval_pressure"] = view.recent ? pressure_json(*view.recent) : Json();
        json["interval_stalls"] = suffering_report(view.suffering).json;
        print(json_line(json));
        return;
    }
    auto lines = render(view, 80, SIZE_MAX / 2);
    lines.back().clear();
    for (const auto& line : lines)
        print(line.substr(line.starts_with('\t') ? 1 : 0) + '\n');
}

// Returns false to quit.
bool interact(Screen& screen, LiveView& view, Clock::time_point until) {
    while (!interrupted() && Clock::now() < until) {
        screen.draw(render(view, screen.columns(), screen.rows()));
        const int key = screen.read_key(std::chrono::ceil<Milliseconds>(until - Clock::now()));
        const auto step = key == Screen::up || key == Screen::down ? 1 : screen.rows() / 2;
        if (key == 'q')
            return false;
        if (key == 's')
            view.sort = static_cast<SortKey>((static_cast<int>(view.sort) + 1) % 4);
        else if (key == Screen::down || key == Screen::page_down)
            view.first_row += step;
        else if (key == Screen::up || key == Screen::page_up)
            view.first_row -= std::min(step, view.first_row);
    }
    return !interrupted();
}

Exit top_main(const Arguments& arguments) {
    const auto interval = duration_option(arguments, "--interval").value_or(Milliseconds(1000));
    const auto end = deadline_option(arguments, "--for");
    const bool interactive = output_is_terminal() && format_of(arguments) == Format::text;
    auto frames = number_option(arguments, "--count", 1, UINT32_MAX)
                      .value_or(given(arguments, "--from") && !interactive ? 1 : UINT64_MAX);
    const std::vector<std::string_view> keys = {"cached", "fill", "cpu", "change"};
    const auto key =
        choice_word({.words = {text_option(arguments, "--sort").value_or("cached")}}, 0, keys);
    LiveView view{.sort = static_cast<SortKey>(std::ranges::find(keys, key) - keys.begin())};

    const auto saved = given(arguments, "--from")
                           ? std::optional(snapshot_of(arguments, Detail::counters))
                           : std::nullopt;
    catch_interrupts();
    std::optional<Screen> screen;
    StallWatch watch;
    for (auto last = Clock::now(); frames-- > 0;) {
        // CPUs may have been isolated since the last frame.
        move_to_housekeeping();
        const auto machine = saved ? *saved : snapshot_of(arguments, Detail::counters);
        // No time passes in saved files, so they have no rates.
        add_sample(view, select(machine, selection_of(arguments, machine)),
                   saved ? 0 : seconds_since(last));
        if (!saved)
            view.suffering = watch_stalls(watch);
        last = Clock::now();
        if (interactive && !screen)
            screen.emplace();
        if (!screen)
            print_frame(view, format_of(arguments));
        const auto next = std::min(last + interval, end);
        if ((screen ? !interact(*screen, view, next) : frames == 0 || !sleep_until(next)) ||
            next == end)
            break;
    }
    return Exit::done;
}

}  // namespace

Command top_command() {
    return {"top",
            "Watch the zones and CPUs live",
            "pagetune top --sort fill",
            "Into a pipe it prints plain frames; with --json, one object on each line. It needs "
            "neither root nor the module. It never interrupts isolated CPUs, and leaves them "
            "unless a cpuset binds it there. It names the processes that stall while the stat hook "
            "is attached, and otherwise the cgroups.",
            Options{{"--interval", "DURATION", "Time between frames (default: 1s)"},
                    {"--count", "N", "Stop after this many frames"},
                    {"--for", "DURATION", "Stop after this long"},
                    {"--sort", "KEY", "cached, fill, cpu or change"}} +
                selection_options() + source_options(),
            top_main};
}

}  // namespace pagetune
