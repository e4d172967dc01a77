// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"
#include "report/difference.hpp"

namespace pagetune {
namespace {

Exit diff_main(const Arguments& arguments) {
    auto paths = arguments.words;
    if (const auto from = text_option(arguments, "--from"))
        paths.insert(paths.begin(), *from);
    if (paths.empty() || paths.size() > 2)
        throw Error(Exit::usage, "diff takes one or two snapshots or folders",
                    "Write it like pagetune diff before.json after.json.");
    const auto read = [&](const std::string& path) {
        return read_saved(path, Detail::everything, page_size_of(arguments));
    };
    const auto before = read(paths[0]);
    print(diff_report(before, paths.size() == 2 ? read(paths[1]) : read_live(Detail::everything),
                      format_of(arguments)));
    return Exit::done;
}

}  // namespace

Command diff_command() {
    return {"diff",
            "Compare two snapshots or folders of saved files",
            "pagetune diff before.json after.json",
            "With no B it compares A with this machine. --from is another way to give A. It never "
            "interrupts isolated CPUs.",
            source_options(),
            diff_main,
            "A [B]",
            2};
}

}  // namespace pagetune
