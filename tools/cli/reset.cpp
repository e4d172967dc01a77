// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"
#include "jobs/pagesets.hpp"
#include "jobs/profile.hpp"
#include "report/difference.hpp"

namespace pagetune {
namespace {

Exit reset_everything(const Arguments& arguments) {
    forbid(arguments, {"--node", "--zone", "--cpus", "--take-over"}, "with --all");
    Netlink module;
    const auto context = prepare(module, flags_of(arguments));
    if (context.flags.force && !context.flags.dry_run)
        for (const auto& holder :
             take_over_only(context, read_machine(context, Detail::pagesets)).taken_over)
            remark("Took over from " + holder + ".\n");
    print(arguments, applied_report(reset_all(context), context.flags.dry_run));
    return Exit::done;
}

Exit reset_main(const Arguments& arguments) {
    if (given(arguments, "--all"))
        return reset_everything(arguments);
    const bool takes_over_only = given(arguments, "--take-over");
    if (takes_over_only)
        forbid(arguments, {"--node", "--zone", "--cpus"}, "with --take-over");
    Netlink module;
    const auto context = prepare(module, flags_of(arguments));
    const auto before = read_machine(context, Detail::pagesets);
    if (takes_over_only)
        return print_change(arguments, take_over_only(context, before));
    const auto where = selection_of(arguments, before, Cpus::possible);
    return print_change(arguments, reset_overrides(context, before, where));
}

}  // namespace

Command reset_command() {
    return {"reset",
            "Drop overrides, or with --all every setting",
            "pagetune reset --cpus 0-3",
            "Without --all, bypass stays, and it never interrupts isolated CPUs. --all also ends "
            "bypass, the guard, the shield, packing, hugeclear and zeroing, and detaches the "
            "hooks, which "
            "interrupts every CPU; vm.numa_stat and the pools stay. With --force it first takes "
            "over from a trial, bench or profile change that is in the way.",
            selection_options() + dry_run_option() +
                force_option("Take over; with --all, also interrupt isolated CPUs") +
                Options{{"--all", nullptr, "Give back every setting that show lists"},
                        {"--take-over", nullptr, "Only take over, and keep the overrides"}},
            reset_main};
}

}  // namespace pagetune
