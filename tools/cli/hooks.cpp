// SPDX-License-Identifier: GPL-2.0-only
#include "client/state.hpp"

#include "cli/options.hpp"
#include "report/state.hpp"

namespace pagetune {
namespace {

Hook find_hook(Module& module, const std::string& name) {
    for (const auto& hook : read_hooks(module))
        if (hook.name == name)
            return hook;
    return {name};
}

Exit hooks_main(const Arguments& arguments) {
    const auto action = choice_word(arguments, 0, {"attach", "detach"});
    const auto name = choice_word(arguments, 1, {hook_names.begin(), hook_names.end()});
    if (action.empty()) {
        forbid(arguments, {"--dry-run", "--force"}, "without attach or detach");
        print(arguments, hooks_report(module_snapshot_of(arguments).hooks));
        return Exit::done;
    }
    if (name.empty())
        throw Error(Exit::usage, "which hook?",
                    "Give stat, hugeclear, noise, shield, trace or pack.");
    forbid(arguments, {"--from", "--page-size"}, "with attach or detach");

    const bool keep = action == "attach";
    Netlink module;
    const auto context = prepare(module, flags_of(arguments));
    const auto before = find_hook(module, name);
    const auto& flags = context.flags;
    keep_hook(module, name, keep, flags);
    const auto after =
        flags.dry_run ? preview_hook(module, name, keep, flags) : find_hook(module, name);
    print(arguments, hook_change_report(before, after, flags.dry_run));
    return Exit::done;
}

}  // namespace

Command hooks_command() {
    return {"hooks",
            "Show the hooks, or keep one attached",
            "pagetune hooks attach stat",
            "Attaching and detaching interrupt every CPU, so beside isolated ones they need "
            "--force. Using a hook that is kept attached interrupts none. A hook that is in use "
            "detaches when that use ends.",
            source_options() + dry_run_option() +
                force_option("Interrupt isolated CPUs to attach or detach"),
            hooks_main,
            "[attach|detach stat|hugeclear|noise|shield|trace|pack]",
            2};
}

}  // namespace pagetune
