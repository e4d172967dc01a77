// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The census, the search for holders, and the trace.
#include "client/module.hpp"
#include "model/census.hpp"

namespace pagetune {

struct CensusOptions {
    bool pins = false;
    bool search = false;
    // Called between steps, and may throw. The pass is 0 until the search has begun to read.
    std::function<void(std::uint32_t pass, std::uint32_t percent)> on_progress;
};

// Cgroups have only their ids.
Census take_census(Module& module, const CensusOptions& options);

void start_tracing(Module& module, const RequestFlags& flags);

}  // namespace pagetune
