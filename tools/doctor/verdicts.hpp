// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// What a measurement says about memory, the zone locks and compaction.
#include "model/activity.hpp"

namespace pagetune {

struct Verdict {
    std::string id;  // stable
    std::string text;
    std::string command;  // may be empty
};

Verdict judge_memory(const Activity& activity);
Verdict judge_locks(const Activity& activity, const std::vector<std::string>& program);
Verdict judge_compaction(const Activity& activity);

}  // namespace pagetune
