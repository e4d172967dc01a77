// SPDX-License-Identifier: GPL-2.0-only
// Huge page clearing, and the hooks.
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

std::string calibration_report(const std::vector<ClearTiming>& timings, std::uint64_t buffer_size,
                               const AutoPlans& before, bool dry_run, Format format);

std::string hooks_report(const std::vector<Hook>& hooks, Format format);
std::string hook_change_report(const Hook& before, const Hook& after, bool dry_run, Format format);

}  // namespace pagetune
