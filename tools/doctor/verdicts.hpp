// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// What a measurement says about memory, stalls, the zone locks and compaction.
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

// stall_verdicts.cpp: who suffered, from what, and the setting that fits.
Verdict judge_stalls(const Activity& activity);
// Of the worst episode in those minutes.
Verdict judge_history(const History& history, std::span<const Minute> minutes,
                      const Counters& sysctls);
std::string sufferer_name(const Stalls& stalls);

}  // namespace pagetune
