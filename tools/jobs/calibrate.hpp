// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Finding the fastest way to clear huge pages on this machine.
#include "jobs/context.hpp"

namespace pagetune {

// Times each plan, and gives the best to the mode auto. A dry run times nothing.
Calibration calibrate(const Context& context, std::optional<std::uint64_t> buffer_size);

}  // namespace pagetune
