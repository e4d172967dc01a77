// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// How much memory this machine could give up without swapping.
#include "model/margin.hpp"
#include "system/machine.hpp"

namespace pagetune {

// The whole machine's first, then each node's.
std::vector<AvailableMemory> read_available(const Host& host);

}  // namespace pagetune
