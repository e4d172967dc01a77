// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"

namespace pagetune {
namespace {

Exit run(const Arguments& arguments) {
    const auto word = choice_word(arguments, 0, {"on", "off"});
    if (word.empty() || !given(arguments, "--cpus"))
        throw Error(Exit::usage, "bypass needs on or off, and --cpus",
                    "Write it like pagetune bypass on --cpus 3.");

    auto module = connect_to_change(given(arguments, "--dry-run"));
    const auto before = read_live(module, Detail::pagesets);
    const auto selection = selection_of(arguments, before);
    if (selection.local)
        throw Error(Exit::usage, "bypass covers all of a CPU's zones, so local selects nothing",
                    "Give a list, all, isolated or housekeeping.");
    Change change;
    if (word == "on")
        change.bypass_on = selection.cpus.value_or(online_cpus(before));
    else if (selection.cpus)
        change.bypass_off = selection.cpus;
    else
        change.bypass_cpus = IdList();
    return change_settings(arguments, module, before, change);
}

}  // namespace

Command bypass_command() {
    return {"bypass",
            "Make CPUs keep no pages at all",
            "Quiet where the feature remote-drain is on. Elsewhere turning it on is noisy for the "
            "chosen CPUs. Each page that a bypassed CPU allocates or frees takes the zone lock.",
            Options{{"--cpus", "LIST", "A list, or all, isolated or housekeeping"}} +
                dry_run_option() + force_option(),
            run,
            "on|off",
            1};
}

}  // namespace pagetune
