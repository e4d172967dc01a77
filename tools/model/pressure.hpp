// SPDX-License-Identifier: GPL-2.0-only
// How short of memory a machine is.
#pragma once

#include "model/snapshot.hpp"

namespace pagetune {

// What a kernel does not count is absent.
struct Pressure {
    std::optional<std::uint64_t> stalls;  // allocations that had to reclaim memory themselves
    std::optional<std::uint64_t> scanned_pages;
    std::optional<std::uint64_t> reclaimed_pages;
    std::optional<std::uint64_t> oom_kills;  // in cgroups too
    std::optional<std::uint64_t> some_us;
    std::optional<std::uint64_t> full_us;
};

// From totals, or from their growth.
Pressure pressure_of(const Counters& vmstat, const Counters& psi);

struct Watermark {
    const char* name;
    std::uint64_t pages;
    std::int64_t distance;  // of the free pages above it; negative below
};

// Those that are known, from min up.
std::vector<Watermark> watermarks_of(const Zone& zone);

}  // namespace pagetune
