// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/who.hpp"

#include "cli/options.hpp"
#include "report/flame_graph.hpp"
#include "report/holders.hpp"

namespace pagetune {
namespace {

Holdings saved_holdings(const Arguments& arguments, const std::string& input) {
    forbid(arguments, {"--search", "--trace"}, "with --from");
    auto machine =
        evidence_of(arguments, input, {.zones = Zones::optional, .holders = true}).snapshot;
    if (machine.memory.account.holders.empty())
        throw Error(Exit::usage, "the saved files do not say who holds memory",
                    "Save /proc/meminfo and /proc/slabinfo, or run pagetune snapshot on that "
                    "machine. For a kernel log, use pagetune explain.");
    return {std::move(machine)};
}

Holdings live_holdings(const Arguments& arguments) {
    forbid(arguments, {"--page-size"}, "without --from");
    WhoOptions options{given(arguments, "--search"), given(arguments, "--trace"),
                       given(arguments, "--force"), duration_option(arguments, "--for")};
    if (!arguments.program.empty()) {
        forbid(arguments, {"--for"}, "with a COMMAND");
        options.program = {arguments.program, {}, format_of(arguments) == Format::json};
    }
    return find_holders(options);
}

Exit who_main(const Arguments& arguments) {
    if (!given(arguments, "--trace")) {
        forbid(arguments, {"--for", "--force"}, "without --trace");
        if (!arguments.program.empty())
            throw Error(Exit::usage, "a COMMAND means nothing without --trace", "Add --trace.");
    }
    const auto picture = text_option(arguments, "--svg");
    if (picture)
        check_replaceable(*picture);
    const auto input = text_option(arguments, "--from");
    const auto [machine, census, failure] =
        input ? saved_holdings(arguments, *input) : live_holdings(arguments);
    if (picture)
        replace_file(*picture, flame_graph_svg(machine.memory.account));
    print(arguments, who_report(machine, census));
    if (!failure.empty())
        throw Error(Exit::failed, quote(arguments.program[0]) + " " + failure,
                    "The report above covers its run until then.");
    return Exit::done;
}

}  // namespace

Command who_command() {
    return {
        .name = "who",
        .summary = "Say who holds the memory, down to the driver",
        .example = "pagetune who --search --svg memory.svg",
        .details =
            "It needs neither root nor the module, and names more with each. --search and "
            "--trace need both. It interrupts isolated CPUs only to attach the trace hook, "
            "unless that is kept attached, and needs --force for it.",
        .options = Options{{"--search", nullptr, "Search for who holds the pages in no counter"},
                           {"--trace", nullptr, "Sample who allocates kernel memory and keeps it"},
                           {"--for", "DURATION", "With --trace: for this long (default: 10s)"},
                           {"--svg", "FILE", "Also draw a flame graph there"}} +
                   source_options() + force_option("Interrupt isolated CPUs to attach the hook"),
        .run = who_main,
        .runs_program = true};
}

}  // namespace pagetune
