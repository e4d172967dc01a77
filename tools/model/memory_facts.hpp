// SPDX-License-Identifier: GPL-2.0-only
// What /proc and /sys say about who holds memory. The figures overlap; an Account's do not.
#pragma once

#include "model/holders.hpp"
#include "model/memory_report.hpp"

namespace pagetune {

struct MemoryFacts {
    Counters meminfo;  // in KiB, but for the counts of huge pages
    // Each is a part of what meminfo has for its kind.
    std::vector<Holder> parts;
    // Likewise, but in pages, whose size saved files may not tell.
    std::vector<Holder> parts_in_pages;
    std::uint64_t least_page_size = 0;  // that slabinfo's slabs need
    std::uint64_t slab_kib = 0;         // slabtop's total
    // What meminfo does not count.
    std::vector<Holder> uncounted;
    std::uint64_t socket_pages = 0;
    std::uint64_t balloon_pages = 0;
    std::vector<AllocationSite> sites;

    std::map<std::string, std::vector<std::string>> slab_aliases;
    std::vector<std::string> modules;
    std::vector<CgroupUse> cgroups;
    std::optional<std::uint64_t> dying_cgroups;
    std::vector<std::string> notes;
};

}  // namespace pagetune
