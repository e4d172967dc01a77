// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The description of one thing that a profile can hold. Each has a file in this folder, and a line
// in table.cpp. Profiles, trial, show, stat, diff and metrics loop over that table.
#include <functional>
#include <variant>

#include "client/module.hpp"
#include "parse/toml_entry.hpp"
#include "system/machine.hpp"

namespace pagetune {

// TOML wants every plain key before the first table.
struct ProfileText {
    std::string keys;
    std::string tables;
};

// A profile that is to be put in force on a machine: for good, or on a lease for a trial.
struct ProfileUse {
    const Profile& profile;
    const Snapshot& machine;
    Lifetime lifetime = Lifetime::lasting;
    // The pagesets as the profile would leave them. Without it, overrides and bypass are ignored.
    const Snapshot* wanted = nullptr;
    Host host;  // for the settings that are the kernel's own
};

using Labels = std::vector<std::pair<std::string, std::string>>;

// One value of a setting's state.
struct Figure {
    std::string name;  // as diff prints it; empty to leave it out there
    std::variant<bool, std::uint64_t, std::string> value;
    // Without the prefix; empty for no metric. A counter's ends in _total.
    std::string metric;
    std::string help;
    Labels labels;
    std::uint64_t unit = 1;  // of the value, in the metric's unit
};

// Those from `read` on may be left out.
struct Setting {
    Words keys;
    std::function<void(const Entry&, Profile&)> parse;  // for each of its keys that is given
    std::function<void(const Profile&, ProfileText&)> write;
    // Replaces this part of the profile with the machine's lasting state.
    std::function<void(const Snapshot&, Profile&)> export_to;
    std::function<std::vector<Drift>(const ProfileUse&)> drift;

    // Adds what the module knows to a snapshot that has the features.
    std::function<void(Module&, Snapshot&)> read;
    // Called where there is drift. With `has_lease` it can do so until the socket closes.
    std::function<void(Module&, const ProfileUse&, const RequestFlags&)> apply;
    bool has_lease = false;
    // Called after every setting's `apply`, drift or not: for what cannot be undone.
    std::function<void(Module&, const ProfileUse&, const RequestFlags&)> finish;
    // In place of `export_to` for the state to go back to, where only part of it is the profile's.
    std::function<void(const ProfileUse&, Profile&)> remember;

    std::function<std::vector<Figure>(const Snapshot&)> figures;
    // Copies its state from `after`, with the counts less those of `before`.
    std::function<void(const Snapshot& before, const Snapshot& after, Snapshot& counted)>
        count_between;
    // Sentences on its counts. Empty where its state is not known.
    std::function<std::string(const Snapshot&)> summary;
};

// One item if the two differ. Empty text is shown as "none".
std::vector<Drift> drift_if_unequal(std::string_view key, const std::string& actual,
                                    const std::string& wanted);
std::vector<Drift> operator+(std::vector<Drift> left, const std::vector<Drift>& right);

}  // namespace pagetune
