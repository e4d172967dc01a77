// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"
#include "model/text.hpp"
#include "report/activity.hpp"
#include "system/clearing.hpp"
#include "system/hooks.hpp"
#include "system/process.hpp"

namespace pagetune {
namespace {

constexpr Milliseconds default_interval(5000);

Observed nothing_observed(const std::string& reason) {
    return {.why_no_locks = reason, .why_no_compaction = reason};
}

Exit report_saved(const Arguments& arguments) {
    forbid(arguments, {"--interval", "--force"}, "with --from");
    const auto saved = snapshot_of(arguments, Detail::everything, Zones::optional);
    if (!saved.vmstat.contains("pgfree") || !arguments.program.empty())
        throw Error(Exit::usage, "stat --from needs a whole saved vmstat, and runs no command",
                    "Give a snapshot, or a folder with a copy of /proc/vmstat.");
    print(stat_report({.vmstat = saved.vmstat,
                       .observed = nothing_observed("these are saved files"),
                       .hugeclear = saved.hugeclear},
                      {}, format_of(arguments)));
    return Exit::done;
}

Hugeclear clearing_since(Netlink& module, const Hugeclear& before) {
    auto state = read_hugeclear(module);
    state.cleared -= before.cleared;
    state.skipped -= before.skipped;
    state.left_to_kernel -= before.left_to_kernel;
    return state;
}

Exit run(const Arguments& arguments) {
    if (given(arguments, "--from"))
        return report_saved(arguments);
    if (!arguments.program.empty())
        forbid(arguments, {"--interval"}, "with a COMMAND");
    const auto interval = duration_option(arguments, "--interval").value_or(default_interval);
    const auto identity = module_identity();
    auto before = snapshot_of(arguments, Detail::counters);

    std::optional<Netlink> module;
    std::optional<std::string> obstacle = "the module is not loaded";
    if (module_loaded())
        obstacle =
            try_to_measure(module.emplace(connect_to_measure()), given(arguments, "--force"));

    catch_interrupts();
    before.vmstat = read_vmstat();
    const auto start = Clock::now();
    Finished finished;
    if (arguments.program.empty())
        sleep_until(start + interval);
    else
        finished = run_program({arguments.program, {}, format_of(arguments) == Format::json});

    Activity activity{seconds_since(start), online_cpus(before).size(),
                      growth(before.vmstat, read_vmstat())};
    activity.observed =
        module && !obstacle ? read_measurement(*module) : nothing_observed(obstacle.value_or(""));
    if (module && before.hugeclear && module_identity() == identity)
        activity.hugeclear = clearing_since(*module, *before.hugeclear);
    print(stat_report(activity, arguments.program, format_of(arguments)));
    if (!finished.failure.empty())
        throw Error(Exit::failed, quote(arguments.program[0]) + " " + finished.failure,
                    "The figures above cover its run until then.");
    return Exit::done;
}

}  // namespace

Command stat_command() {
    return {.name = "stat",
            .summary = "Measure allocation, zone lock waits and compaction, and give a verdict",
            .details =
                "Quiet if the stat hook is kept attached; attaching it is noisy. Without "
                "the module, root or that permission, it gives what /proc has.",
            .options = Options{{"--interval", "DURATION", "Measure for this long (default: 5s)"}} +
                       source_options() + force_option(),
            .run = run,
            .runs_program = true};
}

}  // namespace pagetune
