// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// What the stat hook counts.
#include "client/module.hpp"
#include "model/activity.hpp"

namespace pagetune {

// Counts from zero, until the socket closes.
void start_measuring(Module& module, const RequestFlags& flags);
Observed read_measurement(Module& module);

// Where measuring is not possible, gives the reason instead of failing.
std::optional<std::string> try_to_measure(Module& module, const RequestFlags& flags);

}  // namespace pagetune
