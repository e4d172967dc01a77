// SPDX-License-Identifier: GPL-2.0-only
#include "report/doctor.hpp"

#include "cli/options.hpp"

namespace pagetune {
namespace {

Exit doctor_main(const Arguments& arguments) {
    const auto snapshot = snapshot_of(arguments, Detail::everything, Zones::optional);
    const auto findings = diagnose(snapshot);
    print(doctor_report(snapshot, findings, format_of(arguments)));
    return !findings.empty() && findings[0].severity > Severity::info ? Exit::findings : Exit::done;
}

}  // namespace

Command doctor_command() {
    return {"doctor",
            "Say what is wrong, and how to mend it",
            "pagetune doctor --from sosreport-host1/",
            "It exits with 3 on a warning or worse, and needs neither root nor the module. It "
            "never interrupts isolated CPUs.",
            source_options(),
            doctor_main};
}

}  // namespace pagetune
