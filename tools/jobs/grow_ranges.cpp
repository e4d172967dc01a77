// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/grow_ranges.hpp"

#include <algorithm>

#include "client/pool.hpp"
#include "jobs/survey.hpp"
#include "system/huge_pool.hpp"

namespace pagetune {
namespace {

constexpr int most_tries = 3;

// Returns whether the pool grew.
bool take_range(Growth& growth, const Range& range) {
    const auto& [module, flags, host, run] = growth.context;
    const auto wanted = growth.result.after + 1;
    if (!is_on(growth.survey.machine, "pool-grow")) {
        growth.result.left_to_kernel++;
        return ask_for(growth, 1) > 0;
    }
    // On a busy machine, a page that was just allocated can have the kernel refuse at once.
    const auto moved = pages_moved_so_far(host);
    for (int tries = 0; tries < most_tries && growth.result.after < wanted && !interrupted() &&
                        pages_moved_so_far(host) == moved;
         tries++) {
        grow_from(module, range, wanted, flags);
        read_back(host, growth.result);
    }
    show_progress(growth);
    spend(growth, pages_moved_so_far(host) - moved);
    return growth.result.after >= wanted;
}

bool is_over_budget(const Growth& growth, const Range& range) {
    return growth.budget && (pages_of(range, PageUse::movable) > *growth.budget ||
                             !is_on(growth.survey.machine, "pool-grow"));
}

}  // namespace

// Moved pages land in other ranges, so each is chosen from a new survey.
void grow_by_ranges(Growth& growth) {
    auto& result = growth.result;
    std::set<std::uint64_t> failed;
    while (goes_on(growth)) {
        look_at_ranges(growth);
        if (!goes_on(growth))
            break;
        auto open = cheapest_ranges(growth.survey.ranges, result.node,
                                    order_of(growth.survey.machine, result.size));
        const bool some_failed =
            std::erase_if(open, [&](const Range& range) { return failed.contains(range.pfn); }) > 0;
        const bool has_cma = count_cma_ranges(growth.survey, result.node, result.size) > 0;
        if (room_left(growth) == 0 && (!open.empty() || has_cma))
            result.stopped_by = "no-room";
        else if (has_cma)
            result.stopped_by = ask_for(growth, 1) > 0 || interrupted() ? "" : "kernel";
        else if (open.empty())
            result.stopped_by = some_failed ? "busy" : "blocked";
        else if (is_over_budget(growth, open[0]))
            result.stopped_by = "max-pages";
        else if (!take_range(growth, open[0]))
            failed.insert(open[0].pfn);
    }
    if (result.stopped_by == "blocked" || result.stopped_by == "busy")
        name_blockers(growth);
}

// A dry run must disturb nobody.
void look_at_ranges(Growth& growth) {
    const auto& [module, flags, host, run] = growth.context;
    look_at_free_memory(growth);
    growth.survey.has_hugetlb_cma = has_hugetlb_cma(host.proc);
    growth.survey.ranges = read_ranges(module, {IdList{growth.result.node}},
                                       order_of(growth.survey.machine, growth.result.size),
                                       flags.dry_run ? std::nullopt : std::optional(flags));
}

void name_blockers(Growth& growth) {
    auto& blocked = growth.result.blocked;
    std::ranges::copy_if(growth.survey.ranges, std::back_inserter(blocked),
                         [&](const Range& range) {
                             return !can_be_emptied(range) && !is_all(range, PageUse::hugetlb) &&
                                    !(growth.survey.has_hugetlb_cma && is_all(range, PageUse::cma));
                         });
    name_pin_holders(blocked);
}

}  // namespace pagetune
