// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "doctor/diagnosis.hpp"
#include "model/profile.hpp"
#include "model/snapshot.hpp"
#include "report/record.hpp"

namespace pagetune {

struct MetricsOptions {
    bool per_cpu = false;
    std::vector<Finding> logged;  // from the kernel's log
    std::optional<ProfileHealth> profile;
};

// Prometheus's text format, or the same samples as JSON.
std::string metrics_report(const Snapshot& snapshot, const MetricsOptions& options, Format format);

}  // namespace pagetune
