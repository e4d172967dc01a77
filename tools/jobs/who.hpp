// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Who holds this machine's memory.
#include "jobs/context.hpp"
#include "model/census.hpp"
#include "model/pinning.hpp"

namespace pagetune {

struct WhoOptions {
    bool search = false;
    bool trace = false;
    bool force = false;
    std::optional<Milliseconds> duration;
    std::optional<Program> program;
};

struct Holdings {
    Snapshot machine;  // with its account
    std::optional<Census> census;
    std::string failure;  // of the program
};

// Without a search or a trace, it does without the module where it must.
Holdings find_holders(const WhoOptions& options, const Access& access = {});

// The machine with each kind's total and the slab caches, which is quick and needs no module.
Snapshot read_with_totals(const Access& access = {});

// Empty if no census can be had.
Pinning read_pinning(Module& module, const Snapshot& machine, const std::vector<ZoneBlocks>& map,
                     const Host& host);

}  // namespace pagetune
