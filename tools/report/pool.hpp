// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The reports of pool, pool set and pool zero.
#include "model/pool.hpp"
#include "report/format.hpp"

namespace pagetune {

std::string pools_report(const Survey& survey, const std::vector<HugePool>& pools, Format format);

// A clause, for a result that has a `stopped_by`.
std::string why_short(const Resizing& result);

// `pages` is for each node.
std::string resize_report(const Snapshot& machine, std::uint64_t size, std::uint64_t pages,
                          const std::vector<Resizing>& results, bool dry_run, Format format);

// `machine` is from afterwards.
std::string zeroing_report(const Snapshot& machine, const std::vector<Zeroing>& results,
                           bool dry_run, Format format);

}  // namespace pagetune
