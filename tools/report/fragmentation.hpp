// SPDX-License-Identifier: GPL-2.0-only
// The reports of frag and compact.
#pragma once

#include "model/pool.hpp"
#include "report/format.hpp"

namespace pagetune {

std::string frag_report(const Survey& survey, Format format);

std::string plan_report(const std::vector<ZoneBlocks>& map, const std::vector<Step>& plan,
                        const CompactionGoal& goal, Format format);

std::string compact_report(const CompactionResult& result, const CompactionGoal& goal,
                           Format format);

}  // namespace pagetune
