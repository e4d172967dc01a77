// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/snapshot.hpp"

// The /proc files that have one record on each line. Errors name the file and line.
namespace pagetune {

// Lines of "name value", as in vmstat and numastat.
Counters parse_counters(std::string_view file, std::string_view text);

// The totals of /proc/pressure/memory, under "some" and "full".
Counters parse_psi(std::string_view text);
std::vector<FreeArea> parse_buddyinfo(std::string_view file, std::string_view text);
std::vector<FreeArea> parse_pagetypeinfo(std::string_view file, std::string_view text);

// What buddyinfo would have said.
std::vector<FreeArea> sum_over_types(const std::vector<FreeArea>& types);

}  // namespace pagetune
