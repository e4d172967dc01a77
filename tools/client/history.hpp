// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The module's history of stalls.
#include "client/module.hpp"

namespace pagetune {

constexpr std::uint64_t whole_history = 0;
constexpr std::uint64_t open_minute = UINT64_MAX;

// From the minute of that number on. It has names only for root. Nothing while the stat hook is not
// attached, or the kernel cannot record.
std::optional<History> read_history(Module& module, std::uint64_t first_minute);

}  // namespace pagetune
