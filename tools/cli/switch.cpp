// SPDX-License-Identifier: GPL-2.0-only
#include "cli/switch.hpp"

#include "report/state.hpp"

namespace pagetune {

Exit run_switch(const Arguments& arguments, const char* key,
                const std::function<void(Snapshot&, Report&)>& add) {
    const auto word = choice_word(arguments, 0, {"on", "off"});
    if (word.empty()) {
        forbid(arguments, {"--dry-run", "--force"}, "without on or off");
        auto machine = module_snapshot_of(arguments);
        if (!machine.switches.contains(key))
            throw feature_off(machine, key);
        Report report{switch_json(machine.switches.at(key)),
                      summary_text(find_setting(key), machine)};
        if (add)
            add(machine, report);
        print(arguments, report);
        return Exit::done;
    }
    forbid(arguments, {"--from", "--page-size"}, "with on or off");
    Netlink module;
    const auto context = prepare(module, flags_of(arguments));
    const auto machine = read_machine(context, Detail::pagesets);
    Profile wanted;
    if (word == "on")
        wanted.switches.insert(key);
    find_setting(key).apply(module, {wanted, machine}, context.flags);
    print(arguments,
          change_report({{"enabled", key, if_enabled(machine, key) != nullptr, word == "on"}},
                        context.flags.dry_run));
    return Exit::done;
}

}  // namespace pagetune
