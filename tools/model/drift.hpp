// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// How a machine differs from a profile.
#include "model/profile.hpp"

namespace pagetune {

struct Drift {
    std::string setting;  // the key in a profile
    std::string where;    // may be empty
    std::string actual;
    std::string wanted;
};

// `wanted` has the overrides and bypass that the profile would leave.
std::vector<Drift> find_drift(const Profile& profile, const Snapshot& machine,
                              const Snapshot& wanted);

// Without the module's help. It refuses a profile that the module would.
std::vector<Drift> check_profile(const Profile& profile, const Snapshot& machine);

}  // namespace pagetune
