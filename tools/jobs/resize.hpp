// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Bringing pools of huge pages to a size, moving as few pages as possible.
#include "jobs/context.hpp"
#include "model/pool.hpp"

namespace pagetune {

void check_may_resize(const Context& context, const Snapshot& machine);

// It works without the module too, which `machine` then lacks the features of.
std::vector<Resizing> resize_pools(const Context& context, const Snapshot& machine,
                                   const PoolGoal& goal);

}  // namespace pagetune
