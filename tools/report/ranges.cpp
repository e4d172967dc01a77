// SPDX-License-Identifier: GPL-2.0-only
#include "report/ranges.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

struct Blocker {
    PageUse use;
    const char* noun;
    const char* help;
};

constexpr std::array blockers = {
    Blocker{PageUse::slab, "slab page",
            "Slab: echo 2 >/proc/sys/vm/drop_caches frees unused dentries and inodes. The rest "
            "goes with its users."},
    Blocker{PageUse::page_table, "page table", "Page tables: they go when their process ends."},
    Blocker{PageUse::kernel, "kernel page",
            "Other kernel pages: stacks, drivers' buffers and the like, which only their owner can "
            "free."},
    Blocker{PageUse::pinned, "pinned page",
            "Pins: stop the process, or wait for its I/O. RDMA, VFIO, io_uring and pipes pin pages "
            "for long."},
    Blocker{PageUse::hugetlb, "hugetlb page",
            "Smaller huge pages: shrink their pool first, and grow it again afterwards."},
    Blocker{PageUse::reserved, "reserved page",
            "Reserved memory: the firmware's, or the kernel's from boot. It stays."},
    Blocker{PageUse::cma, "CMA page", "CMA: set aside at boot, with cma= or hugetlb_cma=."},
    Blocker{PageUse::hole, "missing page",
            "Missing pages: a hole, offline memory or another zone."}};

const Blocker& blocker_for(PageUse use) {
    return *std::ranges::find(blockers, use, &Blocker::use);
}

std::string owners_of(const Range& range, PageUse use) {
    std::vector<std::string> owners;
    if (use == PageUse::slab)
        for (const auto& [name, pages] : range.slabs)
            owners.push_back(printable(name));
    if (use == PageUse::pinned)
        owners.assign(range.pinned_in.begin(), range.pinned_in.end());
    if (owners.empty())
        return "";
    return use == PageUse::slab ? fmt::format(" (such as {})", fmt::join(owners, ", "))
                                : fmt::format(" of {}", fmt::join(owners, " and "));
}

}  // namespace

std::string format_address(std::uint64_t pfn, std::uint64_t page_size) {
    return fmt::format("{:#011x}", pfn * page_size);
}

std::string verdict_on(const Range& range) {
    if (is_all(range, PageUse::hugetlb))
        return "all huge pages";
    if (is_all(range, PageUse::hole))
        return "no memory";
    std::vector<std::string> parts;
    for (const auto use : blockers_of(range))
        parts.push_back(plural(pages_of(range, use), blocker_for(use).noun) +
                        owners_of(range, use));
    if (!parts.empty())
        return fmt::format("blocked by {}", fmt::join(parts, ", "));
    if (!can_be_emptied(range))
        return "in a Movable zone, which gigantic pages are kept out of";
    const auto cost = pages_of(range, PageUse::movable);
    return cost == 0 ? "free" : plural(cost, "page") + " to move";
}

Json ranges_json(const std::vector<Range>& ranges, std::uint64_t page_size) {
    Json list = Json::array();
    for (const auto& range : ranges) {
        Json pages;
        for (std::size_t use = 0; use < page_uses.size(); use++) {
            std::string key = page_uses.at(use);
            std::ranges::replace(key, '-', '_');
            pages[key] = range.pages.at(use);
        }
        list.push_back({{"node", range.node},
                        {"zone", range.zone},
                        {"pfn", range.pfn},
                        {"size", page_size << range.order},
                        {"blocked", !can_be_emptied(range)},
                        {"pages", pages},
                        {"slab_caches", range.slabs},
                        {"pinned_pfns", range.pins},
                        {"pinned_in", range.pinned_in}});
    }
    return list;
}

std::string ranges_text(const std::vector<Range>& ranges, std::uint64_t page_size) {
    std::string text;
    for (auto first = ranges.begin(), last = first; first != ranges.end(); first = last) {
        const auto verdict = verdict_on(*first);
        while (last != ranges.end() && last->node == first->node && last->order == first->order &&
               last->pfn == first->pfn + ((last - first) << first->order) &&
               verdict_on(*last) == verdict)
            last++;
        const auto times = last - first > 1 ? fmt::format("{} x ", last - first) : "";
        text += "  " + wrap(fmt::format("node {}, {}{} at {}: {}", first->node, times,
                                        format_size(page_size << first->order),
                                        format_address(first->pfn, page_size), verdict),
                            6)
                           .substr(6);
    }
    return text;
}

std::string what_would_help(const std::vector<Range>& ranges) {
    std::string text;
    for (const auto& blocker : blockers)
        if (std::ranges::any_of(
                ranges, [&](const Range& range) { return pages_of(range, blocker.use) > 0; }))
            text += wrap(blocker.help);
    return text + wrap(
                      "The sure way is to ask at boot, with hugepagesz= and hugepages=, or to set "
                      "memory aside with hugetlb_cma=.");
}

}  // namespace pagetune
