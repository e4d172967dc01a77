// SPDX-License-Identifier: GPL-2.0-only
// What the allocator did over some time, and what that means.
#pragma once

#include "model/snapshot.hpp"
#include "model/stalls.hpp"

namespace pagetune {

struct Waits {
    std::uint64_t count = 0;
    std::uint64_t nanoseconds = 0;
};

struct LockWaits {
    Id node = 0;
    std::string zone;
    Waits lists;   // refills and flushes
    Waits direct;  // going round the lists
    Histogram histogram;
};

struct StalledTask {
    std::uint32_t pid = 0;
    std::string name;
    Waits stalls;
    std::uint64_t longest_ns = 0;
};

struct RepeatedBlock {
    std::uint64_t pfn = 0;
    std::uint32_t rescans = 0;
    std::uint32_t revisits = 0;
};

struct CompactionDetail {
    Counters counts;  // by the names of the netlink spec
    Histogram histogram;
    std::vector<StalledTask> stalled_tasks;  // the worst first
    std::vector<RepeatedBlock> blocks;       // likewise
};

// What only the module's hook can count. A part that is absent has a reason.
struct Observed {
    std::optional<std::vector<LockWaits>> locks;
    std::optional<CompactionDetail> compaction;
    std::string why_no_locks;
    std::string why_no_compaction;
};

// From the module where it records, or else from the cgroups' own counts.
struct Suffering {
    std::optional<StallSummary> recorded;
    std::optional<std::vector<CgroupPressure>> cgroups;
};

struct Activity {
    std::optional<double> seconds;  // saved files give totals since boot
    std::size_t cpus = 0;
    Counters vmstat;
    Observed observed;
    Snapshot counted;         // only the settings' state, with counts of this time alone
    std::vector<Zone> zones;  // at the start
    std::vector<Zone> zones_after;
    std::uint64_t page_size = 4096;
    Counters psi;
    IdList isolated_cpus;
    Counters sysctls;
    Suffering suffering;
};

// A counter that went back, as when it is erased, gives zero. One that was missing is left out.
Counters growth(const Counters& before, const Counters& after);
std::uint64_t sum_with_prefix(const Counters& counters, std::string_view prefix);

// All zones as one.
LockWaits total_waits(const std::vector<LockWaits>& zones);

// Adds up the threads of each process, and keeps the worst processes and blocks.
void rank(CompactionDetail& detail, std::size_t keep);

}  // namespace pagetune
