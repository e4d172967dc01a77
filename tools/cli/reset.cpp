// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"

namespace pagetune {
namespace {

Exit run(const Arguments& arguments) {
    auto module = connect_to_change(given(arguments, "--dry-run"));
    const auto before = read_live(module, Detail::pagesets);
    return change_settings(arguments, module, before,
                           {.rules = {{.where = selection_of(arguments, before), .reset = true}}});
}

}  // namespace

Command reset_command() {
    return {"reset", "Drop overrides", "Quiet. Bypass stays; end it with pagetune bypass off.",
            selection_options() + dry_run_option() + force_option(), run};
}

}  // namespace pagetune
