// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/profile.hpp"
#include "cli/options.hpp"
#include "jobs/saved_states.hpp"
#include "model/pool.hpp"
#include "report/difference.hpp"
#include "report/json.hpp"
#include "settings/table.hpp"
#include "system/available.hpp"

namespace pagetune {
namespace {

Exit export_state(const Arguments& arguments) {
    const auto machine = module_snapshot_of(arguments);
    if (machine.temporary)
        throw Error(Exit::failed, "temporary settings are in force" + temporary_holder(arguments),
                    "Try again when that has finished.");
    auto profile = profile_of(machine);
    if (!given(arguments, "--from"))
        profile.tunables = tunables_in_use({}, machine);
    // Pools that leave less than the margin now must not be refused at the next boot.
    if (!profile.pools.empty() && !given(arguments, "--from"))
        for (const auto& memory : read_available({}))
            profile.allow_large |= memory.total > 0 && memory.available < margin_of(memory);
    const auto text = write_profile(profile);
    if (arguments.words.size() > 1)
        deliver(arguments.words[1], text);
    else
        print(arguments, {{{"profile", text}}, text});
    return Exit::done;
}

Exit check(const Arguments& arguments) {
    const auto profile = read_profile(arguments.words[1]);
    const auto drift = check_profile(profile, module_snapshot_of(arguments));
    print(arguments, drift_report(drift));
    return drift.empty() ? Exit::done : Exit::findings;
}

Exit apply(const Arguments& arguments) {
    const auto profile = read_profile(arguments.words[1]);
    Netlink module;
    const auto context = prepare(module, flags_of(arguments));
    print(arguments, applied_report(apply_profile(context, profile, arguments.words[1]),
                                    context.flags.dry_run));
    return Exit::done;
}

Exit revert(const Arguments& arguments) {
    const auto file =
        arguments.words.size() > 1 ? std::optional<Path>(arguments.words[1]) : std::nullopt;
    Netlink module;
    const auto context = prepare(module, flags_of(arguments));
    print(arguments, applied_report(revert_profile(context, file, given(arguments, "--keep-hooks")),
                                    context.flags.dry_run));
    return Exit::done;
}

Exit profile_main(const Arguments& arguments) {
    const auto action = choice_word(arguments, 0, {"apply", "check", "revert", "export"});
    const bool changes = action == "apply" || action == "revert";
    if (action.empty() || ((action == "apply" || action == "check") && arguments.words.size() < 2))
        throw Error(Exit::usage, "profile needs apply FILE, check FILE, revert or export",
                    "Run pagetune profile --help.");
    if (action != "revert")
        forbid(arguments, {"--keep-hooks"}, "with " + action);
    if (changes)
        forbid(arguments, {"--from", "--page-size"}, "with " + action);
    else
        forbid(arguments, {"--dry-run", "--force"}, "with " + action);
    return action == "apply"    ? apply(arguments)
           : action == "revert" ? revert(arguments)
           : action == "check"  ? check(arguments)
                                : export_state(arguments);
}

}  // namespace

Command profile_command() {
    return {"profile",
            "Apply, check, revert or export a profile",
            "pagetune profile apply /etc/pagetune/profile.toml",
            "apply is all or nothing, but for a pool that falls short. check exits with 3 on "
            "drift. revert restores the state from "
            "before FILE was first applied; with no FILE, before the latest profile. Attaching or "
            "detaching a hook, switching numa_stat and resizing a pool interrupt every CPU, so "
            "beside isolated ones "
            "they need --force.",
            Options{{"--keep-hooks", nullptr, "With revert: detach nothing, and resize no pool"}} +
                source_options() + dry_run_option() +
                force_option("Interrupt isolated CPUs, and start the shield at once"),
            profile_main,
            "apply|check|revert|export [FILE]",
            2};
}

}  // namespace pagetune
