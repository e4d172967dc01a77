// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The pools of huge pages, and what it would cost to grow one.
#include "model/pinning.hpp"
#include "model/ranges.hpp"

namespace pagetune {

// What the machine's memory looks like. Without the module there are no blocks and no ranges.
struct Survey {
    Snapshot machine;
    std::vector<ZoneBlocks> blocks;
    std::vector<Range> ranges;
    std::string why_no_map;
    std::map<Id, std::uint64_t> cache_pages;  // page cache, which the kernel can reclaim
    bool has_hugetlb_cma = false;
    Pinning pinning;
};

// The pages that a pool could gain.
struct PoolPlan {
    std::uint64_t free = 0;                           // by moving nothing
    std::optional<std::vector<std::uint64_t>> costs;  // of each further one, in pages to move
    std::uint64_t from_cma = 0;  // before both, at a cost that the survey does not show
};

// What one node's pool has, and what it is to have.
struct PoolTarget {
    Id node = 0;
    std::uint64_t size = 0;
    std::uint64_t actual = 0;  // without surplus pages
    std::uint64_t wanted = 0;
    std::uint64_t total = 0;  // with them
    std::uint64_t idle = 0;   // those above `wanted` that are neither used nor reserved
};

// Of one node's pool. In a dry run all but `before` is a forecast.
struct PoolResult {
    Id node = 0;
    std::uint64_t size = 0;
    std::uint64_t wanted = 0;
    std::uint64_t before = 0;
    std::uint64_t after = 0;
    std::uint64_t surplus = 0;
    std::uint64_t freed_pages = 0;
    std::uint64_t moved_pages = 0;
    std::uint64_t left_to_kernel = 0;  // pages that it was to find by its own search
    Stop stopped_by = Stop::none;
    // With Stop::blocked, busy or kernel.
    std::vector<Range> blocked;
    Obstacles obstacles;
    Pinning pinning;
};

struct Zeroing {
    Id node = 0;
    std::uint64_t size = 0;
    std::uint64_t bytes = 0;
};

constexpr std::uint64_t max_pool_pages = std::uint64_t{1} << 32;

// Surplus pages leave the pool when they are freed.
std::uint64_t lasting_pages(const HugePool& pool);

// An empty pool if there is none.
HugePool find_pool(const std::vector<HugePool>& pools, Id node, std::uint64_t size);

// With no `nodes`, for each node that has memory. It leaves `idle` to count_idle_pages().
std::vector<PoolTarget> targets_for(const Snapshot& machine, const std::optional<IdList>& nodes,
                                    std::uint64_t size, std::uint64_t pages);
bool is_met(const PoolTarget& target);

// Older kernels give a node without memory its pools too.
bool has_memory(const Snapshot& machine, Id node);

unsigned order_of(const Snapshot& machine, std::uint64_t size);
// Whether it is larger than any free piece can be. It takes the machine's free areas to tell.
bool is_gigantic(const Snapshot& machine, std::uint64_t size);

// The nodes' own pools. Naming a node or a size that the machine lacks is a usage error.
std::vector<HugePool> select_pools(const Snapshot& machine, const std::optional<IdList>& nodes,
                                   std::optional<std::uint64_t> size);
void check_pool_size(const Snapshot& machine, std::uint64_t size);

// How many pages of `size` the node could part with, even if it had to drop its page cache.
std::uint64_t room_for(const Survey& survey, Id node, std::uint64_t size);

// alloc_gigantic_folio() looks in the area of hugetlb_cma first, and hands it out itself.
std::uint64_t count_cma_ranges(const Survey& survey, Id node, std::uint64_t size);

// Nothing where the survey does not tell.
std::optional<PoolPlan> plan_pool(const Survey& survey, Id node, std::uint64_t size);

}  // namespace pagetune
