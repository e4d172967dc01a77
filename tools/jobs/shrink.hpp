// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The part of resizing pools that allocates nothing.
#include "jobs/context.hpp"
#include "model/pool.hpp"

namespace pagetune {

// Frees the idle pages above each target, and makes surplus of those that are used or reserved.
// Surplus pages below a target are kept for good.
void shrink_pools(const Host& host, const std::vector<PoolTarget>& targets);

}  // namespace pagetune
