// SPDX-License-Identifier: GPL-2.0-only
// A report and its replay, in plain words.
#pragma once

#include "doctor/diagnosis.hpp"
#include "doctor/replay.hpp"

namespace pagetune {

// What was asked for, and why it failed.
std::string explain_failure(const MemoryReport& report, const Replay& replay);

// Where the memory was. Empty if the report does not say.
std::string explain_uses(const MemoryReport& report, const Replay& replay);

std::string remedy_for(const MemoryReport& report, const Replay& replay);

// Like reports, told by the first of them.
struct ReportGroup {
    ReportKind kind{};
    Cause cause{};
    std::string likeness;
    std::string place;
    std::string last_place;
    std::uint64_t count = 0;
    std::string message;
    std::string uses;
    std::string remedy;
};

// The groups stay few, however many reports there are.
void add_to_groups(const MemoryReport& report, std::vector<ReportGroup>& groups);

// One for each kind and cause of failure.
std::vector<Finding> findings_of(const std::vector<ReportGroup>& groups);

std::string format_kib(std::int64_t kib);

}  // namespace pagetune
