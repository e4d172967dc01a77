// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/settings.hpp"
#include "report/format.hpp"

// Features, switches and events.
namespace pagetune {

std::string features_report(const std::vector<Feature>& features, Format format);

std::string numa_report(const Snapshot& snapshot, Format format);

// `before` still has the counters that turning them off erases.
// For a setting that is only on or off.
std::string switch_report(const std::string& name, bool before, bool after, bool dry_run,
                          Format format);
std::string numa_switch_report(const Snapshot& before, bool enable, bool dry_run, Format format);

// One line.
std::string event_report(const Event& event, std::chrono::system_clock::time_point time,
                         Format format);

}  // namespace pagetune
