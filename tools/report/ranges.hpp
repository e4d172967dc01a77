// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// What each range for a gigantic page holds, and what blocks it.
#include "model/ranges.hpp"
#include "report/json.hpp"

namespace pagetune {

std::string format_address(std::uint64_t pfn, std::uint64_t page_size);

// "free", "10240 pages to move", or each blocker with its pages and their owners.
std::string verdict_on(const Range& range);

Json ranges_json(const std::vector<Range>& ranges, std::uint64_t page_size);
std::string ranges_text(const std::vector<Range>& ranges, std::uint64_t page_size);

// One paragraph for each kind of blocker that there is.
std::string what_would_help(const std::vector<Range>& ranges);

}  // namespace pagetune
