// SPDX-License-Identifier: GPL-2.0-only
// What is wrong with a machine, and how to mend it.
#pragma once

#include "model/snapshot.hpp"

namespace pagetune {

enum class Severity { info, warning, critical };

struct Finding {
    std::string id;  // stable
    Severity severity = Severity::info;
    std::string message;
    std::string remedy;
    Counters evidence;
    std::optional<Id> node;
    std::optional<std::string> zone;
};

// The worst first, with those that a log gave.
std::vector<Finding> diagnose(const Snapshot& snapshot, std::vector<Finding> findings = {});

// What diagnose() could not judge, and why.
std::vector<std::string> unchecked(const Snapshot& snapshot);

// The checks that have files of their own.
void check_fragments(const Snapshot& snapshot, std::vector<Finding>& findings);
void check_pinned_blocks(const Snapshot& snapshot, std::vector<Finding>& findings);
void check_history(const Snapshot& snapshot, std::vector<Finding>& findings);
void add_gaps_in_history(const Snapshot& snapshot, std::vector<std::string>& gaps);
void check_holders(const Snapshot& snapshot, std::vector<Finding>& findings);
void check_isolation(const Snapshot& snapshot, std::vector<Finding>& findings);
void add_gaps_in_isolation(const Snapshot& snapshot, std::vector<std::string>& gaps);
void check_shortage(const Snapshot& snapshot, std::vector<Finding>& findings);
std::optional<Finding> find_stale_limits(const Snapshot& snapshot, const Zone& zone);

// The remedy for stalls in direct reclaim.
std::string wider_watermarks(const Counters& sysctls);

const char* name_of(Severity severity);

}  // namespace pagetune
