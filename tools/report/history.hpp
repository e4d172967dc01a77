// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// What stat --since prints and draws.
#include "model/stalls.hpp"
#include "report/record.hpp"

namespace pagetune {

Report history_report(const Snapshot& machine, const History& history, TimeSpan asked);
std::string history_svg(const Snapshot& machine, const History& history, TimeSpan asked);

}  // namespace pagetune
