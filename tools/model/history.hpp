// SPDX-License-Identifier: GPL-2.0-only
// What the module has recorded of stalls, by the minute. Times are milliseconds since 1970.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pagetune {

// Bucket n counts times below 2^n ns that no earlier one does.
using Histogram = std::vector<std::uint64_t>;

// The stalls of one kind: of the whole machine, of a cgroup, or of a process.
struct Stalls {
    std::string kind;
    std::uint64_t count = 0;
    std::uint64_t total_ns = 0;
    std::uint64_t longest_ns = 0;
    std::uint32_t order = 0;  // the highest that was asked for
    std::string cgroup;       // empty for the root
    std::uint32_t pid = 0;
    std::string name;
    std::uint64_t ended_ms = 0;  // only of a single stall

    bool operator==(const Stalls&) const = default;
};

struct Minute {
    std::uint64_t number = 0;
    std::uint64_t start_ms = 0;
    std::uint64_t end_ms = 0;
    std::uint64_t log_clock_ms = 0;  // the time of the kernel's log at the start
    std::vector<Stalls> kinds;
    // Only the worst, and only for root.
    std::vector<Stalls> cgroups;
    std::vector<Stalls> processes;
    std::optional<Stalls> longest;
    // By "NODE ZONE": the fewest free pages above the min watermark.
    std::map<std::string, std::int64_t> distances;
    std::optional<std::uint64_t> huge_blocks;  // the fewest that were free
    std::uint64_t lock_waits = 0;
    std::uint64_t lock_wait_ns = 0;
    std::uint64_t kills = 0;
    std::uint64_t untimed = 0;         // stalls that are in no other count
    std::vector<std::string> changes;  // pagetune's own, by the type of their event

    bool operator==(const Minute&) const = default;
};

// Since the hook was attached.
struct StallTotals {
    std::uint64_t total_ns = 0;
    Histogram histogram;

    bool operator==(const StallTotals&) const = default;
};

// A kill or a failure in the kernel's log.
struct LoggedEvent {
    std::uint64_t time_ms = 0;
    std::string text;

    bool operator==(const LoggedEvent&) const = default;
};

struct History {
    std::uint64_t now_ms = 0;
    bool has_names = false;
    std::map<std::string, StallTotals> totals;  // of each kind that the kernel shows
    std::uint64_t lock_waits = 0;
    std::uint64_t lock_wait_ns = 0;
    std::vector<Minute> minutes;                     // the oldest first
    std::optional<std::vector<LoggedEvent>> events;  // where the log could be read

    bool operator==(const History&) const = default;
};

}  // namespace pagetune
