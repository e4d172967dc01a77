// SPDX-License-Identifier: GPL-2.0-only
// Making this machine match a profile, and remembering what it was before.
#pragma once

#include "model/profile.hpp"
#include "system/files.hpp"
#include "system/netlink.hpp"

namespace pagetune {

Profile read_profile(const Path& file);

// Checks every step before it makes any, and undoes them if one still fails.
void apply_profile(Netlink& module, const Profile& profile, const Snapshot& machine,
                   Consent consent);

// Where the state from before `profile_file` was applied is kept.
Path saved_state_file(const Path& profile_file);
std::optional<Path> latest_saved_state_file();
void save_state(const Path& state_file, const Snapshot& machine);

// One apply or revert runs at a time.
std::unique_ptr<Descriptor> lock_saved_states();

}  // namespace pagetune
