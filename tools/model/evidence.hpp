// SPDX-License-Identifier: GPL-2.0-only
// What saved files gave, and what they did not.
#pragma once

#include <algorithm>

#include "model/memory_facts.hpp"
#include "model/snapshot.hpp"

namespace pagetune {

// Where the same file was saved several times over.
struct Series {
    std::size_t samples = 0;
    // Both hold only the files that there are several samples of.
    Snapshot first;
    Snapshot last;
    std::optional<double> seconds;  // from the first to the last
};

inline bool spans_boots(const Series& series) {
    return std::ranges::any_of(series.last.vmstat, [&](const auto& counter) {
        const auto& [name, count] = counter;
        return (name.starts_with("pg") || name.starts_with("compact_")) &&
               find_counter(series.first.vmstat, name) > count;
    });
}

struct Evidence {
    Snapshot snapshot;  // the last sample
    std::optional<Series> series;
    std::vector<std::string> found;
    std::vector<std::string> left_out;
    std::vector<std::string> passed_over;  // unread too, but not where kernel logs are kept
    bool has_log = false;
    bool is_whole = true;  // nothing was left out that may hide a finding
    MemoryFacts facts;     // of the last sample
};

}  // namespace pagetune
