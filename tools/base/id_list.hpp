// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace pagetune {

// The number of a CPU or a node.
using Id = std::uint32_t;
using IdList = std::set<Id>;

// Well above any kernel's limit, and small enough that a range stays cheap.
constexpr Id max_id = 65535;

// The kernel's list format, such as "0-3,8". Empty text is an empty list.
std::optional<IdList> parse_id_list(std::string_view text);
std::string format_id_list(const IdList& ids);

// For a table's cell: a long list is cut short and counted.
std::string abbreviate_id_list(const IdList& ids);

IdList operator|(IdList left, const IdList& right);
IdList operator-(IdList left, const IdList& right);

}  // namespace pagetune
