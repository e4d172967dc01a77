// SPDX-License-Identifier: GPL-2.0-only
// Shortage of memory, and the guard.
#pragma once

#include "model/activity.hpp"
#include "model/pressure.hpp"
#include "report/format.hpp"
#include "report/json.hpp"

namespace pagetune {

std::string guard_report(const Guard& guard, std::uint64_t page_size, Format format);

// Such as "low +2 MiB": the distance to the highest watermark that the zone is above, or to min.
std::string nearest_watermark(const Zone& zone, std::uint64_t page_size);

Json pressure_json(const Pressure& pressure);
// What stat says of the shortage.
Json shortage_json(const Activity& activity);
std::string shortage_text(const Activity& activity);

}  // namespace pagetune
