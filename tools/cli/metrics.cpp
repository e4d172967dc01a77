// SPDX-License-Identifier: GPL-2.0-only
#include "report/metrics.hpp"

#include "cli/options.hpp"

namespace pagetune {
namespace {

Exit metrics_main(const Arguments& arguments) {
    deliver(text_option(arguments, "--output"),
            metrics_report(snapshot_with_account(arguments, false), given(arguments, "--per-cpu"),
                           format_of(arguments)));
    return Exit::done;
}

}  // namespace

Command metrics_command() {
    return {"metrics",
            "Print metrics for Prometheus",
            "pagetune metrics --output /var/lib/prometheus/node-exporter/pagetune.prom",
            "It needs neither root nor the module. It never interrupts isolated CPUs.",
            Options{{"--per-cpu", nullptr, "Add a series for each CPU of each zone"}} +
                output_option() + source_options(),
            metrics_main};
}

}  // namespace pagetune
