// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/survey.hpp"

#include <algorithm>

#include "client/blocks.hpp"
#include "client/pool.hpp"
#include "jobs/who.hpp"
#include "system/huge_pool.hpp"
#include "system/process_table.hpp"

namespace pagetune {
namespace {

void add_ranges(Module& module, Survey& survey, const Selection& where) {
    const auto& machine = survey.machine;
    for (const auto& pool : machine.pools)
        if (!pool.node && is_gigantic(machine, pool.size) && is_on(machine, "range-map"))
            std::ranges::move(read_ranges(module, where, order_of(machine, pool.size), {}),
                              std::back_inserter(survey.ranges));
}

}  // namespace

void add_map(Survey& survey, const Selection& where, const Access& access) {
    for (const auto& zone : survey.machine.zones)
        survey.cache_pages[zone.node] = read_cache_pages(access.host, zone.node);
    survey.has_hugetlb_cma = has_hugetlb_cma(access.host.proc);
    try {
        const auto module = access.connect();
        survey.blocks = read_blocks(*module, where);
        add_ranges(*module, survey, where);
        survey.pinning = read_pinning(*module, survey.machine, survey.blocks, access.host);
    } catch (const Error& error) {
        if (error.status != Exit::unavailable && error.code != EPERM && error.code != EBUSY)
            throw;
        survey.blocks.clear();
        survey.ranges.clear();
        survey.why_no_map = error.what();
    }
}

void name_pin_holders(std::vector<Range>& ranges) {
    std::map<std::uint64_t, Range*> pins;
    for (auto& range : ranges)
        for (const auto pfn : range.pins)
            pins[pfn] = &range;
    if (pins.empty())
        return;
    for (const auto& task : list_tasks())
        if (!task.is_kernel && task.thread == task.pid && !interrupted())
            visit_frames(task.pid, [&](std::uint64_t pfn) {
                if (const auto pin = pins.find(pfn); pin != pins.end())
                    pin->second->pinned_in.insert(describe_process(static_cast<pid_t>(task.pid)));
            });
}

}  // namespace pagetune
