// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/resize.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <algorithm>

#include "client/blocks.hpp"
#include "client/pool.hpp"
#include "jobs/compact.hpp"
#include "jobs/survey.hpp"
#include "system/huge_pool.hpp"
#include "system/terminal.hpp"

namespace pagetune {
namespace {

// So that progress, a signal and the timeout are seen in between.
constexpr std::uint64_t bytes_per_write = std::uint64_t{1} << 30;
constexpr int most_tries = 3;

// Of one node's pool.
struct Growth {
    const Context& context;
    const PoolGoal& goal;
    Clock::time_point deadline;
    std::uint64_t budget;  // pages that may yet be moved
    Survey survey;
    Resizing result;
    Progress progress;
};

std::uint64_t missing(const Growth& growth) {
    return growth.goal.pages - std::min(growth.goal.pages, growth.result.after);
}

bool has(const Growth& growth, std::string_view feature) {
    return is_on(growth.survey.machine, feature);
}

void read_back(Growth& growth) {
    auto& result = growth.result;
    const auto pool = read_pool(growth.context.host.sys, result.node, growth.goal.size);
    result.after = lasting_pages(pool.value_or(HugePool()));
    result.surplus = pool.value_or(HugePool()).surplus;
    growth.progress.show(
        fmt::format("Node {} has {} of {} pages", result.node, result.after, growth.goal.pages));
}

bool goes_on(Growth& growth) {
    auto& reason = growth.result.stopped_by;
    if (missing(growth) > 0 && reason.empty())
        reason = interrupted() ? "signal" : Clock::now() > growth.deadline ? "timeout" : "";
    return missing(growth) > 0 && reason.empty();
}

// Returns whether the kernel gave them all.
bool ask_for(Growth& growth, std::uint64_t count) {
    const auto wanted = growth.result.after + count;
    resize_pool(growth.context.host.sys, growth.result.node, growth.goal.size, wanted);
    read_back(growth);
    return growth.result.after >= wanted;
}

std::uint64_t one_write(const Growth& growth, std::uint64_t most) {
    return std::min(
        {missing(growth), most, std::max<std::uint64_t>(bytes_per_write / growth.goal.size, 1)});
}

void look_at_free_memory(Growth& growth) {
    const auto& host = growth.context.host;
    auto& [machine, blocks, ranges, why_no_map, cache_pages] = growth.survey;
    machine.zones = read_host(host, Detail::pagesets, Zones::required).zones;
    machine.free_areas = read_buddyinfo(host);
    cache_pages[growth.result.node] = read_cache_pages(host, growth.result.node);
}

// A dry run must disturb nobody.
void look_at_ranges(Growth& growth) {
    const auto& [module, flags, host, run] = growth.context;
    look_at_free_memory(growth);
    growth.survey.ranges = read_ranges(module, {IdList{growth.result.node}},
                                       order_of(growth.survey.machine, growth.goal.size),
                                       flags.dry_run ? std::nullopt : std::optional(flags));
}

std::uint64_t room_left(const Growth& growth) {
    return room_for(growth.survey, growth.result.node, growth.goal.size);
}

void take_free_blocks(Growth& growth) {
    while (goes_on(growth)) {
        look_at_free_memory(growth);
        const auto prospect = prospect_of(growth.survey, growth.result.node, growth.goal.size);
        if (!prospect || prospect->free == 0 || !ask_for(growth, one_write(growth, prospect->free)))
            return;
    }
}

void take_cheapest_blocks(Growth& growth) {
    const auto& machine = growth.survey.machine;
    if (!goes_on(growth) || !has(growth, "compact") ||
        order_of(machine, growth.goal.size) != huge_order(machine.page_size, machine.free_areas[0]))
        return;
    CompactOptions options{{IdList{growth.result.node}}, {missing(growth), growth.budget}};
    if (growth.goal.timeout)
        options.goal.timeout = std::chrono::ceil<Milliseconds>(growth.deadline - Clock::now());
    growth.progress.show("");
    const auto done = compact(growth.context, machine, options).result;
    if (!interrupted() && done.free_after > done.free_before)
        ask_for(growth,
                std::min<std::uint64_t>(missing(growth), done.free_after - done.free_before));
    if (done.stopped_by == "max-pages")
        growth.result.stopped_by = done.stopped_by;
}

// The kernel reclaims, and moves whatever it meets first. No limit can be put on that.
void leave_to_kernel(Growth& growth) {
    auto& result = growth.result;
    while (goes_on(growth)) {
        look_at_free_memory(growth);
        const auto count = one_write(growth, room_left(growth));
        if (count == 0 || growth.goal.most_pages != UINT64_MAX) {
            result.stopped_by = count == 0 ? "no-room" : "max-pages";
            return;
        }
        result.left_to_kernel += count;
        if (!ask_for(growth, count) && !interrupted())
            result.stopped_by = "kernel";
    }
}

// Such a range is the kernel's to hand out, and it looks there first.
bool has_set_aside_range(const Growth& growth) {
    return has_hugetlb_cma(growth.context.host.proc) &&
           std::ranges::any_of(growth.survey.ranges,
                               [](const Range& range) { return is_all(range, PageUse::cma); });
}

void name_blockers(Growth& growth) {
    auto& blocked = growth.result.blocked;
    std::ranges::copy_if(growth.survey.ranges, std::back_inserter(blocked), [](const Range& range) {
        return !can_be_emptied(range) && !is_all(range, PageUse::hugetlb);
    });
    name_pin_holders(blocked);
}

// Returns whether the pool grew.
bool take_range(Growth& growth, const Range& range) {
    const auto& [module, flags, host, run] = growth.context;
    const auto wanted = growth.result.after + 1;
    if (!has(growth, "pool-grow")) {
        growth.result.left_to_kernel++;
        return ask_for(growth, 1);
    }
    // On a busy machine, a page that was just allocated can have the kernel refuse at once.
    const auto moved = pages_moved_so_far(host);
    for (int tries = 0;
         tries < most_tries && growth.result.after < wanted && pages_moved_so_far(host) == moved;
         tries++) {
        grow_from(module, range, wanted, flags);
        read_back(growth);
    }
    growth.budget -= std::min(growth.budget, pages_moved_so_far(host) - moved);
    return growth.result.after >= wanted;
}

// Moved pages land in other ranges, so each is chosen from a new survey.
void take_cheapest_ranges(Growth& growth) {
    auto& result = growth.result;
    std::set<std::uint64_t> failed;
    while (goes_on(growth)) {
        look_at_ranges(growth);
        if (!goes_on(growth))
            break;
        auto open = cheapest_ranges(growth.survey.ranges, result.node,
                                    order_of(growth.survey.machine, growth.goal.size));
        const bool some_failed =
            std::erase_if(open, [&](const Range& range) { return failed.contains(range.pfn); }) > 0;
        if (room_left(growth) == 0 && (!open.empty() || has_set_aside_range(growth)))
            result.stopped_by = "no-room";
        else if (has_set_aside_range(growth))
            result.stopped_by = ask_for(growth, 1) ? "" : "kernel";
        else if (open.empty())
            result.stopped_by = some_failed ? "busy" : "blocked";
        else if (pages_of(open[0], PageUse::movable) > growth.budget ||
                 (!has(growth, "pool-grow") && growth.goal.most_pages != UINT64_MAX))
            result.stopped_by = "max-pages";
        else if (!take_range(growth, open[0]))
            failed.insert(open[0].pfn);
    }
    if (result.stopped_by == "blocked" || result.stopped_by == "busy")
        name_blockers(growth);
}

void resize(Growth& growth) {
    const auto& host = growth.context.host;
    auto& result = growth.result;
    const auto moved_before = pages_moved_so_far(host);
    // Shrinking costs nothing, and neither does keeping surplus pages for good.
    if (const auto plain = std::min(growth.goal.pages, result.before + result.surplus);
        plain != result.before && !interrupted()) {
        resize_pool(host.sys, result.node, growth.goal.size, plain);
        read_back(growth);
    }
    if (!is_gigantic(growth.survey.machine, growth.goal.size)) {
        take_free_blocks(growth);
        take_cheapest_blocks(growth);
        take_free_blocks(growth);
    } else if (has(growth, "range-map")) {
        take_cheapest_ranges(growth);
    }
    leave_to_kernel(growth);
    result.moved_pages = pages_moved_so_far(host) - moved_before;
    if (result.after == growth.goal.pages)
        result.stopped_by.clear();
    else if (result.stopped_by.empty())
        result.stopped_by = interrupted() ? "signal" : "kernel";
}

void forecast(Growth& growth) {
    const auto& goal = growth.goal;
    auto& result = growth.result;
    result.after = std::min(goal.pages, result.before + result.surplus);
    if (missing(growth) == 0)
        return;
    const bool by_ranges =
        is_gigantic(growth.survey.machine, goal.size) && has(growth, "range-map");
    by_ranges ? look_at_ranges(growth) : look_at_free_memory(growth);
    if (has(growth, "compact"))
        growth.survey.blocks = read_blocks(growth.context.module, {IdList{result.node}});
    const auto most = result.after + room_left(growth);
    const auto prospect = prospect_of(growth.survey, result.node, goal.size).value_or(Prospect());
    result.after += std::min(missing(growth), prospect.free);
    for (const auto cost : prospect.costs.value_or(std::vector<std::uint64_t>())) {
        if (missing(growth) > 0 && result.moved_pages + cost > growth.budget)
            result.stopped_by = "max-pages";
        if (!goes_on(growth))
            return;
        result.after++;
        result.moved_pages += cost;
    }
    if (!by_ranges && goal.most_pages == UINT64_MAX)
        result.left_to_kernel = std::min(missing(growth), most - std::min(most, result.after));
    result.after += result.left_to_kernel;
    if (missing(growth) == 0)
        return;
    result.stopped_by = result.after >= most ? "no-room" : by_ranges ? "blocked" : "max-pages";
    if (result.stopped_by == "blocked")
        name_blockers(growth);
}

}  // namespace

// Moving pages drains every CPU's batches, and making a huge page can flush every TLB.
void check_may_resize(const Context& context, const Snapshot& machine) {
    if (!context.flags.force && !machine.topology.isolated.empty())
        throw Error(Exit::failed, "resizing a pool would interrupt an isolated CPU",
                    "Add --force if that is acceptable.");
    if (!context.flags.dry_run && geteuid() != 0)
        throw Error(Exit::failed, "only root may resize a pool", "Run it as root.");
}

std::vector<Resizing> resize_pools(const Context& context, const Snapshot& machine,
                                   const PoolGoal& goal) {
    auto pools = select_pools(machine, goal.nodes, goal.size);
    std::erase_if(pools, [&](const HugePool& pool) {
        return !goal.nodes && !has_memory(machine, pool.node.value_or(0));
    });
    if (std::ranges::any_of(pools,
                            [&](const auto& pool) { return lasting_pages(pool) != goal.pages; }))
        check_may_resize(context, machine);
    if (!context.flags.dry_run)
        catch_interrupts();

    const auto deadline = goal.timeout ? Clock::now() + *goal.timeout : Clock::time_point::max();
    auto budget = goal.most_pages;
    std::vector<Resizing> results;
    for (const auto& pool : pools) {
        Growth growth{context, goal, deadline, budget, {machine}, {pool.node.value_or(0)}};
        growth.survey.machine.free_areas = read_buddyinfo(context.host);
        read_back(growth);
        growth.result.before = growth.result.after;
        context.flags.dry_run ? forecast(growth) : resize(growth);
        budget -= std::min(budget, growth.result.moved_pages);
        results.push_back(growth.result);
    }
    return results;
}

}  // namespace pagetune
