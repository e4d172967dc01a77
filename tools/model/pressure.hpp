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

// Whether direct reclaim ran only to make room for compaction, as far as vmstat can tell.
bool reclaimed_for_high_orders(const Counters& vmstat);

// Whether oom_kill counts only kills at a cgroup's limit or by sysrq.
bool killed_without_shortage(const Pressure& pressure);

// The page cache that reclaim can free without writing. Zero where vmstat does not have it.
std::uint64_t clean_cache_pages(const Counters& vmstat);

// The sums over a node's zones.
struct NodeMemory {
    std::uint64_t managed = 0;
    std::uint64_t free = 0;
    std::uint64_t listed = 0;
    std::uint64_t min = 0;
    std::uint64_t high = 0;
};

std::map<Id, NodeMemory> memory_by_node(const std::vector<Zone>& zones);

// The free pages beyond those at which the kernel may be reclaiming for lack of any page.
std::uint64_t spare_pages(const NodeMemory& node);

// Whether a lower zone of its node has room for what this one cannot give.
bool has_fallback(const Snapshot& snapshot, const Zone& zone);

struct Watermark {
    const char* name;
    std::uint64_t pages;
    std::int64_t distance;  // of the free pages above it; negative below
};

// Those that are known, from min up.
std::vector<Watermark> watermarks_of(const Zone& zone);

}  // namespace pagetune
