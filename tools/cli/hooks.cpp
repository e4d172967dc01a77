// SPDX-License-Identifier: GPL-2.0-only
#include "system/hooks.hpp"

#include "cli/options.hpp"
#include "report/clearing.hpp"

namespace pagetune {
namespace {

Hook find_hook(Netlink& module, const std::string& name) {
    for (const auto& hook : read_hooks(module))
        if (hook.name == name)
            return hook;
    return {name};
}

Exit run(const Arguments& arguments) {
    const auto action = choice_word(arguments, 0, {"attach", "detach"});
    const auto name = choice_word(arguments, 1, {"stat", "hugeclear"});
    if (action.empty()) {
        forbid(arguments, {"--dry-run", "--force"}, "without attach or detach");
        print(hooks_report(module_snapshot_of(arguments).hooks, format_of(arguments)));
        return Exit::done;
    }
    if (name.empty())
        throw Error(Exit::usage, "which hook?", "Give stat or hugeclear.");
    forbid(arguments, {"--from", "--page-size"}, "with attach or detach");

    const auto consent = consent_of(arguments);
    const bool keep = action == "attach";
    auto module = connect_to_change(consent.dry_run);
    const auto before = find_hook(module, name);
    keep_hook(module, name, keep, consent);
    const Hook foreseen{name, keep || (before.attached && !before.kept), keep};
    print(hook_change_report(before, consent.dry_run ? foreseen : find_hook(module, name),
                             consent.dry_run, format_of(arguments)));
    return Exit::done;
}

}  // namespace

Command hooks_command() {
    return {"hooks",
            "Show the hooks, or keep one attached",
            "Showing is quiet. Attaching and detaching are noisy; once a hook is kept attached, "
            "using it is quiet. A hook that is in use detaches when that use ends.",
            source_options() + dry_run_option() + force_option(),
            run,
            "[attach|detach stat|hugeclear]",
            2};
}

}  // namespace pagetune
