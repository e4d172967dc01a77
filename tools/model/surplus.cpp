// SPDX-License-Identifier: GPL-2.0-only
#include "model/surplus.hpp"

#include <algorithm>

namespace pagetune {
namespace {

// The kernel counts reservations for the whole machine. Any free page may back one.
std::uint64_t unreserved_pages(const std::vector<HugePool>& pools, std::uint64_t size) {
    std::uint64_t free = 0;
    std::uint64_t reserved = 0;
    for (const auto& pool : pools)
        if (pool.size == size) {
            free += pool.node ? pool.free : 0;
            reserved = std::max(reserved, pool.reserved.value_or(0));
        }
    return free - std::min(free, reserved);
}

}  // namespace

void count_idle_pages(std::vector<PoolTarget>& targets, const std::vector<HugePool>& pools) {
    std::map<std::uint64_t, std::vector<PoolTarget*>> by_size;
    for (auto& target : targets) {
        const auto pool = find_pool(pools, target.node, target.size);
        target.idle = std::min(pool.free, pool.total - std::min(pool.total, target.wanted));
        by_size[target.size].push_back(&target);
    }
    // Nothing tells which node a reservation will be used on, so the nodes keep equal shares.
    for (const auto& [size, own] : by_size) {
        std::uint64_t idle = 0;
        for (const auto* target : own)
            idle += target->idle;
        const auto most = unreserved_pages(pools, size);
        while (idle > most) {
            const std::uint64_t givers =
                std::ranges::count_if(own, [](const auto* target) { return target->idle > 0; });
            const auto share = std::max<std::uint64_t>((idle - most) / givers, 1);
            for (auto* target : own) {
                const auto kept = std::min({share, target->idle, idle - most});
                target->idle -= kept;
                idle -= kept;
            }
        }
    }
}

}  // namespace pagetune
