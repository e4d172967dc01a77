// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Stalls and their sufferers, for stat and top.
#include "model/activity.hpp"
#include "report/record.hpp"

namespace pagetune {

Report summary_report(const StallSummary& summary);
// Its JSON is null where nothing could be told.
Report suffering_report(const Suffering& suffering);

// The few worst, as lines of a table. None if nobody stalled.
std::vector<std::string> suffering_lines(const Suffering& suffering);

}  // namespace pagetune
