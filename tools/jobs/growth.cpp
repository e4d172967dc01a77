// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/growth.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "system/huge_pool.hpp"

namespace pagetune {
namespace {

// So that progress, a signal and the timeout are seen in between.
constexpr std::uint64_t bytes_per_write = std::uint64_t{1} << 30;
// After a failure compaction_deferred() skips up to 64 attempts, and a write ends at the first
// page that it does not get. So only a longer row of failures shows that there is none.
constexpr int most_failed_writes = 80;

}  // namespace

std::uint64_t missing(const Growth& growth) {
    return growth.result.wanted - std::min(growth.result.wanted, growth.result.after);
}

bool goes_on(Growth& growth) {
    auto& reason = growth.result.stopped_by;
    if (missing(growth) > 0 && reason.empty())
        reason = interrupted() ? "signal" : Clock::now() > growth.deadline ? "timeout" : "";
    return missing(growth) > 0 && reason.empty();
}

void spend(Growth& growth, std::uint64_t moved_pages) {
    if (growth.budget)
        *growth.budget -= std::min(*growth.budget, moved_pages);
}

void read_back(const Host& host, Resizing& result) {
    const auto pool = read_pool(host.sys, result.node, result.size).value_or(HugePool());
    result.after = lasting_pages(pool);
    result.surplus = pool.surplus;
}

void show_progress(Growth& growth) {
    const auto& result = growth.result;
    growth.progress.show(
        fmt::format("Node {} has {} of {} pages", result.node, result.after, result.wanted));
}

std::uint64_t ask_for(Growth& growth, std::uint64_t most) {
    auto& result = growth.result;
    const auto count = std::min(
        {missing(growth), most, std::max<std::uint64_t>(bytes_per_write / result.size, 1)});
    const auto gained = grow_pool(growth.context.host.sys, result.node, result.size, count);
    read_back(growth.context.host, result);
    show_progress(growth);
    return gained;
}

void look_at_free_memory(Growth& growth) {
    const auto& host = growth.context.host;
    auto& survey = growth.survey;
    survey.machine.zones = read_host(host, Detail::pagesets, Zones::required).zones;
    survey.machine.free_areas = read_buddyinfo(host);
    survey.cache_pages[growth.result.node] = read_cache_pages(host, growth.result.node);
}

std::uint64_t room_left(const Growth& growth) {
    return room_for(growth.survey, growth.result.node, growth.result.size);
}

void leave_to_kernel(Growth& growth) {
    auto& result = growth.result;
    const auto had = result.after;
    // alloc_contig_pages() defers nothing: it has tried every range when it fails.
    const int patience = is_gigantic(growth.survey.machine, result.size) ? 1 : most_failed_writes;
    for (int failures = 0; goes_on(growth);) {
        look_at_free_memory(growth);
        const auto count = std::min(missing(growth), room_left(growth));
        if (count == 0 || growth.budget || failures == patience) {
            result.stopped_by = count == 0 ? "no-room" : growth.budget ? "max-pages" : "kernel";
            return;
        }
        result.left_to_kernel =
            std::max(result.left_to_kernel, std::max(result.after, had) - had + count);
        failures = ask_for(growth, count) > 0 ? 0 : failures + 1;
    }
}

}  // namespace pagetune
