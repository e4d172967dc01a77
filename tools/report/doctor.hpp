// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "doctor/diagnosis.hpp"
#include "model/evidence.hpp"
#include "report/format.hpp"

namespace pagetune {

// `gaps` are what could not be checked.
std::string doctor_report(const Evidence& evidence, const std::vector<Finding>& findings,
                          const std::vector<std::string>& gaps, Format format);

}  // namespace pagetune
