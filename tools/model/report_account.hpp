// SPDX-License-Identifier: GPL-2.0-only
// Who held the memory, by the figures of a report.
#pragma once

#include "model/holders.hpp"
#include "model/memory_report.hpp"

namespace pagetune {

// The kernel's own counters in KiB, sorted so that none overlap.
struct MemoryUse {
    std::uint64_t anonymous = 0;
    std::uint64_t shared = 0;
    std::uint64_t cache = 0;
    std::uint64_t locked = 0;
    std::uint64_t slab = 0;
    std::uint64_t tables = 0;
    std::uint64_t stacks = 0;
    std::uint64_t pools = 0;
    std::uint64_t zram = 0;
    std::uint64_t balloon = 0;
    std::uint64_t gpu = 0;
    std::uint64_t lists = 0;
    std::uint64_t free = 0;
    std::optional<std::uint64_t> total;
    std::optional<std::uint64_t> unaccounted;  // where all the others are known
};

// Whether the report has the machine's totals.
bool has_totals(const MemoryReport& report);

MemoryUse use_of_machine(const MemoryReport& report);

Account account_of_machine(const MemoryReport& report);

// What the report does not break down by zone or node is unaccounted there.
Account account_of_zones(const MemoryReport& report, const std::vector<const DumpedZone*>& zones);

Account account_of_cgroup(const MemoryReport& report);

// From allocation profiling, the largest first. They name parts of the unaccounted memory.
void name_allocation_sites(const std::vector<AllocationSite>& sites, Account& account);

// Names the processes behind the account's anonymous and shared memory and page tables. Where
// `knows_totals` is false, the processes are all that is known of those.
void name_processes(const MemoryReport& report, std::uint64_t mapped_kib, bool knows_totals,
                    Account& account);

}  // namespace pagetune
