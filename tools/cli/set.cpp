// SPDX-License-Identifier: GPL-2.0-only
#include <linux/pagetune.h>
#include <unistd.h>

#include "cli/options.hpp"

namespace pagetune {
namespace {

Exit run(const Arguments& arguments) {
    Rule rule;
    if (const auto batch = number_option(arguments, "--batch", 1, PAGETUNE_MAX_BATCH))
        rule.batch = *batch;
    if (const auto high = text_option(arguments, "--high"))
        rule.high = parse_pages("--high", *high, static_cast<std::uint64_t>(getpagesize()));
    if (!rule.batch && !rule.high)
        throw Error(Exit::usage, "there is nothing to set", "Give --batch, --high or both.");
    const auto duration = duration_option(arguments, "--for");

    auto module = connect_to_change(given(arguments, "--dry-run"));
    const auto before = read_live(module, Detail::pagesets);
    rule.where = selection_of(arguments, before);
    return change_settings(
        arguments, module, before,
        {.rules = {rule}, .duration = duration, .allow_large = given(arguments, "--allow-large")});
}

}  // namespace

Command set_command() {
    return {"set", "Override batch and high",
            "Quiet. high must be at least 4 times batch, and at most an eighth of the zone. "
            "With only one of the two given, the other follows the kernel. "
            "Without --zone, zones that are too small are skipped and named.",
            Options{{"--batch", "N", "Pages moved per trip to the zone lock, 1 to 256"},
                    {"--high", "N|SIZE", "The most pages that one CPU keeps of one zone"},
                    {"--for", "DURATION", "Revert after this long, such as 5m"}} +
                selection_options() + allow_large_option() + dry_run_option() + force_option(),
            run};
}

}  // namespace pagetune
