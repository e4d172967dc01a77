// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/snapshot.hpp"
#include "parse/lines.hpp"

// The /proc files that have one record on each line. Errors name the file and line.
namespace pagetune {

// Most machines have this many orders, or more. 64-bit POWER has nine.
constexpr std::size_t usual_orders = 11;

// Whether the line can be the rest of a row of counts.
bool is_wrapped_counts(std::string_view line);

std::optional<std::pair<std::string_view, std::uint64_t>> to_counter(std::string_view line);

// Lines of "name value", as in vmstat and numastat.
Counters parse_counters(const Place& place, std::string_view text);

// The totals of /proc/pressure/memory, under "some" and "full".
Counters parse_psi(std::string_view text);
std::vector<FreeArea> parse_buddyinfo(const Place& place, std::string_view text);
std::vector<FreeArea> parse_pagetypeinfo(const Place& place, std::string_view text);

// From pagetypeinfo's counts of blocks. Nothing unless every zone has a whole row of them.
std::optional<PinnedBlocks> parse_block_types(std::string_view text);

// What buddyinfo would have said.
std::vector<FreeArea> sum_over_types(const std::vector<FreeArea>& types);

}  // namespace pagetune
