// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Zeroing the pools' free pages ahead of their faults.
#include "jobs/context.hpp"
#include "model/pool.hpp"

namespace pagetune {

// Returns what it wrote to each pool. A signal ends it early. With `watch` it goes on as pages
// are freed, until a signal comes or the hook is let go.
std::vector<Zeroing> zero_pools(const Context& context, const Snapshot& machine,
                                const std::vector<HugePool>& pools, bool watch);

}  // namespace pagetune
