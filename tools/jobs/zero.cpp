// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/zero.hpp"

#include <fmt/format.h>

#include "client/pool.hpp"
#include "system/cpus.hpp"
#include "system/huge_pool.hpp"
#include "system/terminal.hpp"

namespace pagetune {
namespace {

constexpr Milliseconds watch_interval{250};
constexpr int rounds_per_full_look = 40;

// Returns whether there may be more.
bool zero_piece(const Context& context, const Snapshot& machine, Zeroing& pool, bool start) {
    const auto& cpus = machine.topology.node_cpus;
    run_near(cpus.contains(pool.node) ? cpus.at(pool.node) : IdList());
    const auto piece =
        zero_some(context.module, pool.node, order_of(machine, pool.size), start, context.flags);
    pool.bytes += piece.bytes;
    return piece.more;
}

void zero_one(const Context& context, const Snapshot& machine, Zeroing& pool) {
    Progress progress;
    while (!interrupted() && zero_piece(context, machine, pool, false))
        progress.show(fmt::format("Zeroed {} on node {}", format_bytes(pool.bytes), pool.node));
}

// A page that is new to a pool need not have been freed into it.
std::vector<std::uint64_t> signs_of_work(const Context& context,
                                         const std::vector<Zeroing>& pools) {
    std::vector<std::uint64_t> signs = {count_pool_frees(context.module)};
    for (const auto& pool : pools)
        signs.push_back(
            read_pool(context.host.sys, pool.node, pool.size).value_or(HugePool()).total);
    return signs;
}

void keep_zeroing(const Context& context, const Snapshot& machine, std::vector<Zeroing>& pools,
                  bool watch) {
    std::vector<std::uint64_t> seen;
    for (int round = 0; round == 0 || (watch && sleep_until(Clock::now() + watch_interval));
         round++) {
        // This fails once the hook has been let go.
        zero_piece(as_dry_run(context), machine, pools.front(), false);
        auto signs = signs_of_work(context, pools);
        // A pool that shrank and grew again shows no sign.
        if (std::exchange(seen, signs) != signs || round % rounds_per_full_look == 0)
            for (auto& pool : pools)
                zero_one(context, machine, pool);
    }
}

}  // namespace

std::vector<Zeroing> zero_pools(const Context& context, const Snapshot& machine,
                                const std::vector<HugePool>& pools, bool watch) {
    std::vector<Zeroing> done;
    done.reserve(pools.size());
    for (const auto& pool : pools)
        done.push_back(
            {pool.node.value_or(0), pool.size,
             context.flags.dry_run ? (pool.free - pool.zeroed.value_or(0)) * pool.size : 0});
    catch_interrupts();
    try {
        zero_piece(context, machine, done.at(0), true);
        if (!context.flags.dry_run)
            keep_zeroing(context, machine, done, watch);
    } catch (const Error& error) {
        if (!interrupted() && !(watch && error.code == ESTALE))
            throw;
    }
    return done;
}

}  // namespace pagetune
