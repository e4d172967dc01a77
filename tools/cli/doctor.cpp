// SPDX-License-Identifier: GPL-2.0-only
#include "report/doctor.hpp"

#include "cli/options.hpp"
#include "doctor/explanation.hpp"

namespace pagetune {
namespace {

Exit doctor_main(const Arguments& arguments) {
    std::vector<ReportGroup> groups;
    const auto input = text_option(arguments, "--from");
    const auto evidence = evidence_with_log(arguments, groups, Zones::optional);
    const auto findings = diagnose(evidence.snapshot, findings_of(groups));
    auto gaps = unchecked(evidence.snapshot);
    if (!evidence.has_log)
        gaps.push_back(std::string("failed allocations, since ") +
                       (!input              ? "only root may read the kernel's log"
                        : evidence.is_whole ? "there is no kernel log"
                                            : "no kernel log was read"));
    if (!evidence.is_whole)
        gaps.emplace_back("what is in the files that were left out");
    print(arguments, doctor_report(evidence, findings, gaps));
    if (!findings.empty() && findings[0].severity > Severity::info)
        return Exit::findings;
    return evidence.is_whole ? Exit::done : Exit::failed;
}

}  // namespace

Command doctor_command() {
    return {"doctor",
            "Say what is wrong, and how to mend it",
            "pagetune doctor --from sosreport-host1/",
            "It exits with 3 on a warning or worse, or else with 1 if it had to leave out saved "
            "files. It needs neither root nor the module, and never interrupts isolated CPUs.",
            source_options(),
            doctor_main};
}

}  // namespace pagetune
