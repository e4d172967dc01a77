// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "doctor/explanation.hpp"
#include "system/logs.hpp"

namespace pagetune {

std::string explain_text(const std::vector<ReportGroup>& groups, const LogsRead& read);

// The JSON comes in pieces, since a log can have more reports than memory has room for.
std::string explain_json_item(const MemoryReport& report, bool is_first);
std::string explain_json_end(bool is_empty, const LogsRead& read);

}  // namespace pagetune
