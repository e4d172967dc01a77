// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"
#include "parse/snapshot_file.hpp"

namespace pagetune {
namespace {

Exit snapshot_main(const Arguments& arguments) {
    if (!arguments.words.empty())
        forbid(arguments, {"--output"}, "with a FILE");
    const auto text = write_snapshot(snapshot_with_account(arguments, true));
    deliver(arguments.words.empty() ? text_option(arguments, "--output") : arguments.words[0],
            text);
    return Exit::done;
}

}  // namespace

Command snapshot_command() {
    return {"snapshot",
            "Save the state that show, doctor and who read, as one JSON file",
            "pagetune snapshot before.json",
            "With no FILE it prints the snapshot. It needs neither root nor the module. It never "
            "interrupts isolated CPUs.",
            source_options() + output_option(),
            snapshot_main,
            "[FILE]",
            1};
}

}  // namespace pagetune
