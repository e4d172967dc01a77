// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"
#include "jobs/who.hpp"
#include "report/difference.hpp"

namespace pagetune {
namespace {

Exit diff_main(const Arguments& arguments) {
    auto paths = arguments.words;
    if (const auto from = text_option(arguments, "--from"))
        paths.insert(paths.begin(), *from);
    if (paths.empty() || paths.size() > 2 || paths == std::vector<std::string>{"-", "-"})
        throw Error(Exit::usage, "diff takes one or two inputs, and standard input only once",
                    "Write it like pagetune diff before.json after.json.");
    const auto read = [&](const std::string& path) {
        return evidence_of(arguments, path, {.zones = Zones::optional});
    };
    const auto one = read(paths[0]);
    if (paths.size() == 2)
        print(arguments, diff_report(one.snapshot, read(paths[1]).snapshot));
    else if (one.series)
        print(arguments, diff_report(one.series->first, one.series->last, one.series->seconds));
    else
        print(arguments, diff_report(one.snapshot, find_holders({}).machine));
    return Exit::done;
}

}  // namespace

Command diff_command() {
    return {"diff",
            "Compare two saved machines, or samples of one",
            "pagetune diff before.json after.json",
            "A and B are anything that --from takes, which is another way to give A. With no B it "
            "compares the first and last samples in A, or else A with this machine. It never "
            "interrupts isolated CPUs.",
            source_options(),
            diff_main,
            "A [B]",
            2};
}

}  // namespace pagetune
