// SPDX-License-Identifier: GPL-2.0-only
// A profile: every setting of one machine.
#pragma once

#include "model/pool.hpp"
#include "model/settings.hpp"

namespace pagetune {

// Text that can only be understood on a given machine, and where it was written.
struct LocatedText {
    std::string text;
    std::string origin;  // "file:line: key"
};

struct ProfileRule {
    std::optional<IdList> nodes;
    std::vector<std::string> zones;
    std::string cpus = "all";
    std::optional<std::uint32_t> batch;
    std::optional<std::string> high;
    std::map<std::string, std::string> origins;  // of each key, and under "" of the table
};

struct ProfilePool {
    std::optional<IdList> nodes;
    std::uint64_t size = 0;
    std::uint64_t pages = 0;
    std::string origin;
};

// What it leaves out is off, but for numa_stat, the pools and their zeroing. Those stay as they
// are: what a change of them loses cannot be had back. So do the kernel's own tunables.
struct Profile {
    std::vector<ProfileRule> overrides;
    bool allow_large = false;
    std::optional<LocatedText> bypass;
    std::optional<bool> numa_stat;
    std::string hugeclear = "off";
    std::optional<AutoPlans> calibration;
    std::set<std::string> attach;
    std::set<std::string> switches;  // the keys of those that are on
    std::optional<LocatedText> shield;
    bool give_way = false;
    std::vector<ProfilePool> pools;
    std::optional<bool> pool_zero;
    Tunables tunables;
};

struct ProfileHealth {
    bool is_valid = false;
    std::optional<std::size_t> drift;  // where the module is loaded
};

// One way in which a machine differs from a profile.
struct Drift {
    std::string setting;  // the key in a profile
    std::string where;    // may be empty
    std::string actual;
    std::string wanted;
};

// The request that replaces all overrides and bypass.
Change change_for(const Profile& profile, const Snapshot& machine);

// One for each pool that the profile names.
std::vector<PoolTarget> pool_targets(const Profile& profile, const Snapshot& machine);

Shield shield_for(const Profile& profile, const Snapshot& machine);
// Refuses CPUs that are not nohz_full, as the module would, but names them and `what`.
void check_shieldable(const IdList& cpus, const Snapshot& machine, std::string_view what);

// The overrides and bypass that a profile's change leaves, for where the module cannot be
// asked: with saved files, or without privilege.
Snapshot after_profile(Snapshot machine, const Change& change);

// The half of a zone that the module would refuse to go beyond.
void check_total(const Snapshot& machine, const Snapshot& wanted, const Profile& profile);

}  // namespace pagetune
