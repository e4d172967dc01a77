// SPDX-License-Identifier: GPL-2.0-only
// One line of the allocator microbenchmark.
#pragma once

#include "base/id_list.hpp"
#include "model/statistics.hpp"

namespace pagetune {

struct BenchShape {
    IdList cpus;
    std::uint32_t order = 0;
    std::uint32_t outstanding = 1;
};

// Sums over the CPUs.
struct BenchRun {
    std::uint64_t pages = 0;
    std::uint64_t nanoseconds = 0;
    std::uint64_t trips = 0;
};

struct BenchResult {
    BenchShape shape;
    std::string settings;
    std::vector<BenchRun> runs;
};

}  // namespace pagetune
