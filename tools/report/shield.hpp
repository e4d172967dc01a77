// SPDX-License-Identifier: GPL-2.0-only
// The shield, and what CPUs have pending.
#pragma once

#include "report/format.hpp"
#include "report/json.hpp"

namespace pagetune {

Json pending_json(const std::optional<Pending>& pending);
std::string pending_text(const std::optional<Pending>& pending);

std::string shield_report(const Snapshot& machine, Format format);
std::string shield_change_report(const Snapshot& before, const Shield& after, bool dry_run,
                                 Format format);

}  // namespace pagetune
