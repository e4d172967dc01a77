// SPDX-License-Identifier: GPL-2.0-only
#include "client/guard.hpp"

#include "cli/options.hpp"
#include "report/pressure.hpp"
#include "report/state.hpp"

namespace pagetune {
namespace {

Exit show_guard(const Arguments& arguments) {
    forbid(arguments, {"--dry-run"}, "without on or off");
    const auto snapshot = module_snapshot_of(arguments);
    if (!snapshot.guard)
        throw feature_off(snapshot, "guard");
    print(guard_report(*snapshot.guard, snapshot.page_size, format_of(arguments)));
    return Exit::done;
}

Exit guard_main(const Arguments& arguments) {
    const auto word = choice_word(arguments, 0, {"on", "off"});
    if (word.empty())
        return show_guard(arguments);
    forbid(arguments, {"--from", "--page-size"}, "with on or off");
    Netlink module;
    const auto flags = prepare(module, flags_of(arguments)).flags;
    const auto before = read_guard(module);
    set_guard(module, word == "on", flags);
    print(
        switch_report("guard", before.enabled, word == "on", flags.dry_run, format_of(arguments)));
    return Exit::done;
}

}  // namespace

Command guard_command() {
    return {"guard",
            "Drain the lists before memory runs out, so that nothing is killed",
            "pagetune guard on",
            "With neither on nor off it shows what the guard has done since the module was loaded. "
            "It needs no daemon, and does nothing while there is memory to spare. It never "
            "interrupts isolated CPUs.",
            source_options() + dry_run_option(),
            guard_main,
            "[on|off]",
            1};
}

}  // namespace pagetune
