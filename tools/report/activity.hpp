// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "doctor/verdicts.hpp"
#include "report/record.hpp"

namespace pagetune {

// `program` is what was measured, for the suggested trial.
Report stat_report(const Activity& activity, const std::vector<std::string>& program);

Json verdict_json(const Verdict& verdict);
std::string verdict_text(const Verdict& verdict);

}  // namespace pagetune
