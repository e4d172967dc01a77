// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The memory that growing a pool must leave available.
#include "model/pool.hpp"

namespace pagetune {

// In bytes.
struct AvailableMemory {
    std::optional<Id> node;  // none for the whole machine
    std::uint64_t total = 0;
    std::uint64_t available = 0;
};

// 5 % of the total, and 4 GiB at most. The whole machine keeps 128 MiB at least.
std::uint64_t margin_of(const AvailableMemory& memory);

// Refuses targets that would take the machine, or a node, below its margin.
void check_margin(const std::vector<AvailableMemory>& memories,
                  const std::vector<PoolTarget>& targets);

}  // namespace pagetune
