// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"
#include "jobs/pagesets.hpp"

namespace pagetune {
namespace {

Exit reset_main(const Arguments& arguments) {
    const bool takes_over_only = given(arguments, "--take-over");
    if (takes_over_only)
        forbid(arguments, {"--node", "--zone", "--cpus"}, "with --take-over");
    Netlink module;
    const auto context = prepare(module, flags_of(arguments));
    const auto before = read_machine(context, Detail::pagesets);
    if (takes_over_only)
        return print_outcome(arguments, take_over_only(context, before));
    const auto where = selection_of(arguments, before, Cpus::possible);
    return print_outcome(arguments, reset_overrides(context, before, where));
}

}  // namespace

Command reset_command() {
    return {"reset",
            "Drop overrides",
            "pagetune reset --cpus 0-3",
            "Bypass stays; end it with pagetune bypass off. With --force it first takes over from "
            "a trial, bench or profile change that is in the way. Otherwise it never interrupts "
            "isolated CPUs.",
            selection_options() + dry_run_option() +
                Options{{"--force", nullptr, "Take over from a process that is in the way"},
                        {"--take-over", nullptr, "Only take over, and keep the overrides"}},
            reset_main};
}

}  // namespace pagetune
