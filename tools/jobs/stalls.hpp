// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Who stalls on this machine: from now on, or in the past.
#include "jobs/live.hpp"
#include "model/activity.hpp"

namespace pagetune {

// The last reading of the module's history or, where that has none, of the cgroups' own counts.
struct StallWatch {
    std::optional<History> history;
    std::optional<CgroupPressures> cgroups;
};

// Reads again, and gives what has happened since the last time. The first call gives nothing.
Suffering watch_stalls(StallWatch& watch, const Access& access = {});

// All of it, with the kills and failures that the kernel's log still has. Nothing if none is kept.
std::optional<History> read_whole_history(Module& module);

// For doctor, metrics and snapshots: the history and the pinned blocks, where they can be had.
void add_history_and_pins(Snapshot& machine, const Access& access = {});

}  // namespace pagetune
