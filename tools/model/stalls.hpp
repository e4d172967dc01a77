// SPDX-License-Identifier: GPL-2.0-only
// Who suffered from what, over some time.
#pragma once

#include <span>

#include "model/history.hpp"

namespace pagetune {

constexpr std::string_view reclaim_stall = "reclaim";
constexpr std::string_view limit_stall = "limit";
constexpr std::string_view high_stall = "high";
constexpr std::string_view compaction_stall = "compaction";
// Its time is a part of the others'.
constexpr std::string_view throttled_stall = "throttled";

// Each list has the worst first.
struct StallSummary {
    std::vector<Stalls> kinds;
    std::vector<Stalls> cgroups;
    std::vector<Stalls> processes;
    std::vector<Stalls> longest;
    bool has_names = false;
    std::uint64_t untimed = 0;
};

// What one cgroup's own files count, for where the module does not record.
struct CgroupPressure {
    std::string cgroup;
    std::optional<std::uint64_t> waited_us;  // PSI's "some"
    std::uint64_t limit_hits = 0;
    std::uint64_t high_hits = 0;
};

// By path.
using CgroupPressures = std::map<std::string, CgroupPressure>;

struct TimeSpan {
    std::uint64_t start_ms = 0;
    std::uint64_t end_ms = 0;

    bool operator==(const TimeSpan&) const = default;
};

// The time that was lost, with none counted twice.
std::uint64_t lost_ns(std::span<const Stalls> stalls);

// Those that overlap it.
std::span<const Minute> minutes_in(const History& history, TimeSpan span);
// The parts of it that no minute covers.
std::vector<TimeSpan> uncovered(const History& history, TimeSpan span);

// Of the zone that was nearest to its min watermark.
std::optional<std::int64_t> least_distance(const Minute& minute);

// All of them as one.
Minute merge_minutes(std::span<const Minute> minutes);
StallSummary summarize(const History& history, std::span<const Minute> minutes);
// `after` starts with the last minute of `before`.
StallSummary stalls_between(const History& before, const History& after);

// The run of minutes in which the most time was lost. Empty if none was.
std::span<const Minute> worst_episode(std::span<const Minute> minutes);
// The open minute ends now.
TimeSpan span_of(const History& history, std::span<const Minute> minutes);

// When a line of the kernel's log was written, or nothing if that is before the history.
std::optional<std::uint64_t> wall_time_of(const History& history, std::uint64_t log_clock_ms);

// What grew, the worst first. A parent's time includes its children's, so it is left out for them.
std::vector<CgroupPressure> pressure_between(const CgroupPressures& before,
                                             const CgroupPressures& after);

}  // namespace pagetune
