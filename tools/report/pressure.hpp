// SPDX-License-Identifier: GPL-2.0-only
// Shortage of memory.
#pragma once

#include "model/activity.hpp"
#include "model/pressure.hpp"
#include "report/json.hpp"
#include "report/record.hpp"

namespace pagetune {

// Such as "low +2 MiB": the distance to the highest watermark that the zone is above, or to min.
std::string nearest_watermark(const Zone& zone, std::uint64_t page_size);

Json pressure_json(const Pressure& pressure);
// What stat says of the shortage.
Report shortage_report(const Activity& activity);

// "+2 MiB", for a distance in pages.
std::string signed_bytes(std::int64_t pages, std::uint64_t page_size);

}  // namespace pagetune
