// SPDX-License-Identifier: GPL-2.0-only
// Huge page clearing.
#pragma once

#include "model/snapshot.hpp"
#include "report/format.hpp"
#include "report/json.hpp"

namespace pagetune {

Json hugeclear_json(const Hugeclear& state);
std::string hugeclear_counts(const Hugeclear& state);
std::string hugeclear_report(const Hugeclear& state, Format format);

std::string clear_mode_report(const std::string& before, const std::string& after, bool dry_run,
                              Format format);

std::string calibration_report(const Calibration& calibration, bool dry_run, Format format);

}  // namespace pagetune
