// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"
#include "report/pagesets.hpp"
#include "system/pagesets.hpp"

namespace pagetune {
namespace {

Snapshot emptied(Snapshot snapshot) {
    for (auto& zone : snapshot.zones)
        for (auto& pageset : zone.cpus)
            pageset.count = 0;
    return snapshot;
}

Exit run(const Arguments& arguments) {
    const auto consent = consent_of(arguments);
    auto module = connect_to_change(consent.dry_run);
    const auto machine = read_live(module, Detail::pagesets);
    const auto target = selection_of(arguments, machine);
    const auto freed = drain(module, target, consent);

    const auto before = filter(machine, target);
    const auto after =
        consent.dry_run ? emptied(before) : filter(read_live(module, Detail::pagesets), target);
    print(drain_report({before, after, consent.dry_run},
                       consent.dry_run ? cached_pages(before) : freed, format_of(arguments)));
    return Exit::done;
}

}  // namespace

Command drain_command() {
    return {
        "drain", "Return the pages on per-CPU lists to free memory",
        "Quiet where the feature remote-drain is on. Elsewhere it is noisy for the chosen CPUs.",
        selection_options() + dry_run_option() + force_option(), run};
}

}  // namespace pagetune
