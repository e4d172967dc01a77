// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/stat.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/times.hpp"
#include "cli/options.hpp"
#include "jobs/stalls.hpp"
#include "report/activity.hpp"
#include "report/history.hpp"

namespace pagetune {
namespace {

Exit report_saved(const Arguments& arguments) {
    forbid(arguments, {"--for", "--force"}, "with --from");
    const auto evidence = evidence_of(arguments, text_option(arguments, "--from").value_or(""),
                                      {.zones = Zones::optional});
    if (!has_whole_vmstat(evidence.snapshot) || !arguments.program.empty())
        throw Error(
            Exit::usage, "stat --from needs a whole saved vmstat, and runs no command",
            "Give a snapshot, or a copy of /proc/vmstat. pagetune diff takes excerpts too.");
    print(arguments, stat_report(saved_activity(evidence), {}));
    return Exit::done;
}

Snapshot machine_with_history(const Arguments& arguments) {
    auto machine = module_snapshot_of(arguments);
    if (given(arguments, "--from"))
        return machine;
    if (!is_on(machine, "stall-stat"))
        throw feature_off(machine, "stall-stat");
    Netlink module;
    machine.history = read_whole_history(module);
    return machine;
}

TimeSpan span_asked(const Arguments& arguments, const History& history) {
    const auto time = [&](const char* name, std::uint64_t otherwise) {
        const auto text = text_option(arguments, name);
        return text ? parse_time(name, *text, history.now_ms) : otherwise;
    };
    const TimeSpan asked{time("--since", history.minutes.empty() ? 0 : history.minutes[0].start_ms),
                         time("--until", history.now_ms)};
    if (asked.start_ms >= std::min(asked.end_ms, history.now_ms))
        throw Error(Exit::usage,
                    fmt::format("{} is not before {}", format_time(asked.start_ms, "%F %T"),
                                format_time(std::min(asked.end_ms, history.now_ms), "%F %T")),
                    R"(A time without a date is today's. Write "yesterday 22:00" for last night.)");
    return {asked.start_ms, std::min(asked.end_ms, history.now_ms)};
}

Exit report_history(const Arguments& arguments) {
    forbid(arguments, {"--for", "--force"}, "with --since or --until");
    if (!arguments.program.empty())
        throw Error(Exit::usage, "stat --since runs no command", "Leave out one of them.");
    for (const auto* name : {"--since", "--until"})
        parse_time(name, text_option(arguments, name).value_or("now"), 0);
    const auto machine = machine_with_history(arguments);
    if (!machine.history)
        throw Error(Exit::unavailable,
                    given(arguments, "--from") ? "the saved files hold no history"
                                               : "no history has been kept",
                    "Run pagetune hooks attach stat, or apply observe.toml, to start one.");
    const auto asked = span_asked(arguments, *machine.history);
    const auto picture = text_option(arguments, "--svg");
    if (picture)
        deliver(picture, history_svg(machine, *machine.history, asked));
    if (picture != "-")
        print(arguments, history_report(machine, *machine.history, asked));
    return Exit::done;
}

Exit stat_main(const Arguments& arguments) {
    if (given(arguments, "--since") || given(arguments, "--until"))
        return report_history(arguments);
    forbid(arguments, {"--svg"}, "without --since");
    if (given(arguments, "--from"))
        return report_saved(arguments);
    if (!arguments.program.empty())
        forbid(arguments, {"--for"}, "with a COMMAND");
    forbid(arguments, {"--page-size"}, "without --from");
    StatOptions options{.force = given(arguments, "--force")};
    options.interval = duration_option(arguments, "--for").value_or(options.interval);
    if (!arguments.program.empty())
        options.program = {arguments.program, {}, format_of(arguments) == Format::json};

    const auto [activity, failure] = measure_activity(options);
    print(arguments, stat_report(activity, arguments.program));
    if (!failure.empty())
        throw Error(Exit::failed, quote(arguments.program[0]) + " " + failure,
                    "The figures above cover its run until then.");
    return Exit::done;
}

}  // namespace

Command stat_command() {
    return {
        .name = "stat",
        .summary = "Measure stalls, lock waits and compaction, now or in the past",
        .example = "pagetune stat -- make -j32",
        .details =
            "Unless the stat hook is kept attached, attaching it interrupts every CPU, so "
            "beside isolated ones it needs --force. Without that, root or the module, it gives "
            "what /proc and the cgroups have. --since reads the history that the module records "
            "while that hook is kept, and interrupts no CPU.",
        .options = Options{{"--for", "DURATION", "Measure for this long (default: 5s)", false,
                            "--interval"},
                           {"--since", "TIME", "Read the history from then, such as 02:30 or -2h"},
                           {"--until", "TIME", "Read it up to then (default: now)"},
                           {"--svg", "FILE", "Also plot the history"}} +
                   source_options() + force_option("Interrupt isolated CPUs to attach the hook"),
        .run = stat_main,
        .runs_program = true};
}

}  // namespace pagetune
