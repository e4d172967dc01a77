// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "doctor/explanation.hpp"

namespace pagetune {

// `lines` is how many were read.
std::string explain_text(const std::vector<ReportGroup>& groups, std::uint64_t lines);

// The JSON comes in pieces, since a log can have more reports than memory has room for.
std::string explain_json_item(const MemoryReport& report, bool is_first);
std::string explain_json_end(bool is_empty, std::uint64_t lines,
                             const std::vector<std::string>& left_out);

}  // namespace pagetune
