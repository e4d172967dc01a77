// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"
#include "report/pagesets.hpp"

namespace pagetune {
namespace {

Exit run(const Arguments& arguments) {
    auto snapshot = snapshot_of(arguments, Detail::pagesets);
    const auto selection = selection_of(arguments, snapshot);
    print(show_report(select(std::move(snapshot), selection), given(arguments, "--per-cpu"),
                      format_of(arguments)));
    return Exit::done;
}

}  // namespace

Command show_command() {
    return {"show", "Show the pages on per-CPU lists, and their limits",
            "Quiet. Needs neither root nor the module. CACHED memory is not part of FREE. "
            "A star marks an override.",
            selection_options() + source_options() +
                Options{{"--per-cpu", nullptr, "One line for each CPU"}},
            run};
}

}  // namespace pagetune
