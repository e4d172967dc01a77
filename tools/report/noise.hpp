// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/noise.hpp"
#include "report/format.hpp"

namespace pagetune {

std::string noise_report(const Noise& noise, Format format);

}  // namespace pagetune
