// SPDX-License-Identifier: GPL-2.0-only
#include "settings/table.hpp"

#include <fmt/format.h>

#include <algorithm>

// Declares the function that the setting's own file defines, and calls it.
#define SETTING(name)                    \
    [] {                                 \
        extern Setting name##_setting(); \
        return name##_setting();         \
    }()

namespace pagetune {
namespace {

constexpr std::uint64_t profile_version = 1;

// First, because a later version's keys would be unknown.
void check_version(const Entry& root) {
    for (const auto& entry : root.parts)
        if (lower_case(entry.key) == "version" && to_number(text_of(entry)) != profile_version)
            throw bad_value(entry, "must be 1; a later one needs a newer pagetune");
}

}  // namespace

// What can fail for reasons of its own goes first.
std::vector<Setting>& settings() {
    static std::vector<Setting> table = {
        SETTING(attach),  //
        SETTING(pool_zero), SETTING(hugeclear), SETTING(shield),    SETTING(guard), SETTING(pack),
        SETTING(tunables),  SETTING(overrides), SETTING(numa_stat), SETTING(pool),
    };
    return table;
}

const Setting& find_setting(std::string_view key) {
    const auto has_key = [&](const Setting& setting) {
        return std::ranges::count(setting.keys, key) > 0;
    };
    return settings().at(std::ranges::find_if(settings(), has_key) - settings().begin());
}

Profile parse_profile(std::string_view file, std::string_view text) {
    const auto root = parse_toml(file, text);
    check_version(root);
    Words keys = {"version"};
    for (const auto& setting : settings())
        keys.insert(keys.end(), setting.keys.begin(), setting.keys.end());
    auto entries = entries_of(root, keys);
    if (entries.erase("version") == 0)
        throw Error(Exit::usage, fmt::format("{}:1: there is no version", file),
                    "Start the profile with version = 1.");

    Profile profile;
    for (const auto& [key, entry] : entries)
        find_setting(key).parse(entry, profile);
    return profile;
}

Profile read_profile(const Path& file) {
    return parse_profile(file.string(), read_file(file));
}

std::string write_profile(const Profile& profile) {
    ProfileText text{fmt::format("version = {}\n", profile_version)};
    for (const auto& setting : settings())
        setting.write(profile, text);
    return text.keys + text.tables;
}

Profile profile_of(const Snapshot& machine) {
    Profile profile;
    for (const auto& setting : settings())
        setting.export_to(machine, profile);
    return profile;
}

Profile state_before(const Profile& profile, const Snapshot& machine) {
    auto state = profile_of(machine);
    for (const auto& setting : settings())
        if (setting.remember)
            setting.remember({profile, machine}, state);
    return state;
}

Profile stock_profile() {
    return {.pool_zero = false};
}

std::vector<Drift> find_drift(const ProfileUse& use) {
    std::vector<Drift> drift;
    for (const auto& setting : settings())
        drift = std::move(drift) + setting.drift(use);
    return drift;
}

std::vector<Drift> check_profile(const Profile& profile, const Snapshot& machine) {
    const auto wanted = after_profile(machine, change_for(profile, machine));
    check_total(machine, wanted, profile);
    return find_drift({profile, machine, Lifetime::lasting, &wanted});
}

std::vector<Figure> figures_of(const Snapshot& machine) {
    std::vector<Figure> figures;
    for (const auto& setting : settings())
        if (setting.figures)
            std::ranges::move(setting.figures(machine), std::back_inserter(figures));
    return figures;
}

Snapshot counted_between(const Snapshot& before, const Snapshot& after) {
    Snapshot counted{.page_size = after.page_size};
    for (const auto& setting : settings())
        if (setting.count_between)
            setting.count_between(before, after, counted);
    return counted;
}

}  // namespace pagetune
