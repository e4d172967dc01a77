// SPDX-License-Identifier: GPL-2.0-only
// How two machines differ, and how a machine differs from a profile.
#pragma once

#include "model/drift.hpp"
#include "report/format.hpp"

namespace pagetune {

// With the time between the two, changes are also given as rates.
std::string diff_report(const Snapshot& before, const Snapshot& after, Format format,
                        std::optional<double> seconds = {});

std::string drift_report(const std::vector<Drift>& drift, Format format);

// `mended` is the drift that applying or reverting removed.
std::string applied_report(const std::vector<Drift>& mended, bool dry_run, Format format);

}  // namespace pagetune
