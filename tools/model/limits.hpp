// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The module's rules for overrides, applied to a snapshot.
#include "model/settings.hpp"

extern "C" {
#include "pcp/rules.h"
}

namespace pagetune {

// Whether the rule reaches the zone: it is selected, and the module would not skip it.
bool rule_reaches(const Rule& rule, const Zone& zone);

// Refuses, as the module would, a rule that is too large, but names `what` and the most that fits.
void check_fit(const Snapshot& machine, const Rule& rule, std::string_view what);

// The pages that the zone's overrides may keep on the lists of online CPUs.
std::uint64_t demand_of(const Zone& zone);

}  // namespace pagetune
