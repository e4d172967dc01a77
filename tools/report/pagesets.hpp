// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/settings.hpp"
#include "report/format.hpp"

namespace pagetune {

// `holder` goes on the sentence that says that the settings are temporary.
std::string show_report(const Snapshot& snapshot, bool per_cpu, Format format,
                        const std::string& holder = "");

std::string change_report(const Outcome& outcome, Format format);
std::string drain_report(const Outcome& outcome, Format format);

// The limits that differ, as a table. Empty if none does.
std::string limit_changes_table(const Snapshot& before, const Snapshot& after);

// One line if the page size is a guess; otherwise empty.
std::string page_size_note(const Snapshot& snapshot);

}  // namespace pagetune
