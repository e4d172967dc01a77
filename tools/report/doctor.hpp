// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "doctor/diagnosis.hpp"
#include "report/format.hpp"

namespace pagetune {

std::string doctor_report(const Snapshot& snapshot, const std::vector<Finding>& findings,
                          Format format);

}  // namespace pagetune
