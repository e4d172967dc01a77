// SPDX-License-Identifier: GPL-2.0-only
// A profile: every setting of one machine.
#pragma once

#include "model/settings.hpp"

namespace pagetune {

// Text that can only be understood on a given machine, and where it was written.
struct Written {
    std::string text;
    std::string origin;  // "file:line: key"
};

struct ProfileRule {
    std::optional<IdList> nodes;
    std::vector<std::string> zones;
    Written cpus{"all"};
    std::optional<std::uint32_t> batch;
    std::optional<Written> high;
};

// What it leaves out is off, but for numa_stat, which is the kernel's and stays as it is.
struct Profile {
    std::vector<ProfileRule> overrides;
    bool allow_large = false;
    std::optional<Written> bypass;
    std::optional<bool> numa_stat;
    std::string hugeclear = "off";
    std::optional<AutoPlans> calibration;
    std::set<std::string> attach;
};

// Errors name the file, the line and, for a misspelt word, the nearest valid one.
Profile parse_profile(std::string_view file, std::string_view text);
std::string write_profile(const Profile& profile);

// The lasting settings of a machine.
Profile profile_of(const Snapshot& machine);

// The request that replaces all overrides and bypass.
Change change_for(const Profile& profile, const Snapshot& machine);

// The machine's overrides and bypass once the module has accepted the change.
Snapshot after_change(Snapshot machine, const Change& change);

struct Drift {
    std::string setting;  // override, bypass, numa_stat, hugeclear, calibration or attach
    std::string where;    // may be empty
    std::string actual;
    std::string wanted;
};

std::vector<Drift> find_drift(const Profile& profile, const Snapshot& machine);

}  // namespace pagetune
