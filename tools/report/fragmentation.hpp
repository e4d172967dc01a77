// SPDX-License-Identifier: GPL-2.0-only
// The reports of frag and compact.
#pragma once

#include "model/blocks.hpp"
#include "report/format.hpp"

namespace pagetune {

// Without a map, `why_no_map` says why.
std::string frag_report(const Snapshot& snapshot, const std::vector<ZoneBlocks>& map,
                        const std::string& why_no_map, Format format);

std::string plan_report(const std::vector<ZoneBlocks>& map, const std::vector<Step>& plan,
                        const CompactionGoal& goal, Format format);

std::string compact_report(const CompactionResult& result, const CompactionGoal& goal,
                           Format format);

}  // namespace pagetune
