// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The dry run of growing a pool.
#include "jobs/growth.hpp"

namespace pagetune {

void forecast_growth(Growth& growth);

}  // namespace pagetune
