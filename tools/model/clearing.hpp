// SPDX-License-Identifier: GPL-2.0-only
// Huge page clearing: the module's state, and what calibration makes of its timings.
#pragma once

#include <linux/pagetune.h>
#include <pagetune_names.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace pagetune {

inline constexpr std::array clear_modes = {PAGETUNE_CLEAR_MODE_NAMES};
inline constexpr std::array clear_methods = {PAGETUNE_CLEAR_METHOD_NAMES};

struct ClearPlan {
    std::string method;
    std::uint32_t extent = PAGETUNE_DEFAULT_EXTENT;

    bool operator==(const ClearPlan&) const = default;
};

// What the mode auto does with 2 MiB and with 1 GiB pages.
struct AutoPlans {
    ClearPlan huge;
    ClearPlan gigantic;

    bool operator==(const AutoPlans&) const = default;
};

struct Hugeclear {
    std::string mode;
    AutoPlans plans;
    bool calibrated = false;
    bool clears_twice = false;
    bool has_clzero = false;
    std::uint64_t cleared = 0;
    std::uint64_t skipped = 0;
    std::uint64_t left_to_kernel = 0;
    std::uint64_t spared_bytes = 0;  // that faults found zeroed in a pool
    bool zeroing = false;            // faults skip what pool zero has written

    bool operator==(const Hugeclear&) const = default;
};

// The times are for a whole buffer.
struct ClearTiming {
    ClearPlan plan;
    bool gigantic = false;
    std::uint64_t clear_ns = 0;
    std::uint64_t use_ns = 0;
};

struct Calibration {
    std::uint32_t buffer_size = 0;
    AutoPlans before;
    std::vector<ClearTiming> timings;  // a dry run leaves their times at zero
};

// For each size: stock first, then from the most to the least conservative.
std::vector<ClearTiming> plans_to_time(bool has_clzero);

// A later plan must beat an earlier one by 5 % of clear-then-use time.
AutoPlans best_plans(const std::vector<ClearTiming>& timings);

}  // namespace pagetune
