// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/settings.hpp"
#include "report/format.hpp"

namespace pagetune {

std::string show_report(const Snapshot& snapshot, bool per_cpu, Format format);

struct Outcome {
    Snapshot before;
    Snapshot after;
    bool dry_run = false;
    std::vector<SkippedZone> skipped;
};

std::string change_report(const Outcome& outcome, Format format);
std::string drain_report(const Outcome& outcome, std::uint64_t freed_pages, Format format);

// The limits that differ, as a table. Empty if none does.
std::string limit_changes_table(const Snapshot& before, const Snapshot& after);

// One line if the page size is a guess; otherwise empty.
std::string page_size_note(const Snapshot& snapshot);

}  // namespace pagetune
