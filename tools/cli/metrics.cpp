// SPDX-License-Identifier: GPL-2.0-only
#include "report/metrics.hpp"

#include "cli/options.hpp"
#include "doctor/explanation.hpp"
#include "jobs/fleet.hpp"

namespace pagetune {
namespace {

Exit metrics_main(const Arguments& arguments) {
    std::vector<ReportGroup> groups;
    const auto machine = evidence_with_log(arguments, groups, Zones::required).snapshot;
    MetricsOptions options{given(arguments, "--per-cpu"), findings_of(groups)};
    if (const auto file = text_option(arguments, "--profile"))
        options.profile = check_health(*file, machine);
    else if (const auto usual = profile_at_boot(); usual && !given(arguments, "--from"))
        options.profile = check_health(*usual, machine);
    deliver(text_option(arguments, "--output"),
            metrics_report(machine, options, format_of(arguments)));
    return Exit::done;
}

}  // namespace

Command metrics_command() {
    return {
        "metrics",
        "Print metrics for Prometheus",
        "pagetune metrics --output /var/lib/prometheus/node-exporter/pagetune.prom",
        "It needs neither root nor the module. It never interrupts isolated CPUs.",
        Options{{"--per-cpu", nullptr, "Add a series for each CPU of each zone"},
                {"--profile", "FILE", "Count the drift from it (default: pagetune.service's)"}} +
            output_option() + source_options(),
        metrics_main};
}

}  // namespace pagetune
