// SPDX-License-Identifier: GPL-2.0-only
// The screen of `top`, as lines of text.
#pragma once

#include <deque>

#include "model/activity.hpp"
#include "model/pressure.hpp"

namespace pagetune {

enum class SortKey { cached, fill, cpu, change };

struct LiveView {
    Snapshot now;
    std::optional<double> allocated_per_second;
    std::optional<double> freed_per_second;
    // Since the last sample.
    std::optional<Pressure> recent;
    Suffering suffering;
    // Oldest first.
    std::deque<double> allocation_history;
    std::map<std::pair<Id, std::string>, std::deque<double>> zone_history;
    std::map<Id, std::deque<double>> cpu_history;
    double interval = 0;

    SortKey sort = SortKey::cached;
    std::size_t first_row = 0;
};

// `seconds` have passed since the last one.
void add_sample(LiveView& view, Snapshot snapshot, double seconds);

// Lines that start with a tab are headings. Keeps first_row within the list.
std::vector<std::string> render(LiveView& view, std::size_t columns, std::size_t rows);

}  // namespace pagetune
