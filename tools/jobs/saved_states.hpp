// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The machine as it was before each profile was applied. They form a stack: going back to one
// drops those above it.
#include "model/profile.hpp"
#include "system/machine.hpp"

namespace pagetune {

// Whoever applies or reverts a profile holds it.
Path states_lock(const Host& host);

// Where the state from before `profile_file` was applied is kept.
Path saved_state_file(const Host& host, const Path& profile_file);
std::optional<Path> latest_saved_state(const Host& host);

// The present values of those that an applied profile has changed.
Tunables tunables_in_use(const Host& host, const Snapshot& machine);

void push_state(const Host& host, const Path& state_file, const Profile& state);

// A state holds the pools, their zeroing and the tunables only where its profile named them. This
// adds those of the later states.
Profile read_state(const Host& host, const Path& state_file);

// Drops the later states. This one takes over their pools, and those of `latest` that are new.
void return_to_state(const Host& host, const Path& state_file, const Profile& latest = {});

}  // namespace pagetune
