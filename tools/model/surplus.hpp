// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Which free pages a pool can give up, beside pages that are in use or reserved.
#include "model/pool.hpp"

namespace pagetune {

// Sets each target's `idle`. `pools` must have the whole machine's too, for the reservations.
void count_idle_pages(std::vector<PoolTarget>& targets, const std::vector<HugePool>& pools);

}  // namespace pagetune
