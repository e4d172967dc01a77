// SPDX-License-Identifier: GPL-2.0-only
// Who holds the memory of a running machine, or of one whose files were saved.
#pragma once

#include "model/census.hpp"

namespace pagetune {

// `machine` gives the page size, the per-CPU lists, the pools and vmstat. `census` may be null.
Memory account_for(const Snapshot& machine, const MemoryFacts& facts,
                   const Census* census = nullptr);

}  // namespace pagetune
