// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/saved_states.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "settings/table.hpp"
#include "system/output.hpp"

namespace pagetune {
namespace {

// FNV-1a, which unlike std::hash is the same in every release.
std::uint64_t stable_hash(std::string_view text) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char letter : text)
        hash = (hash ^ letter) * 0x100000001b3;
    return hash;
}

std::vector<Path> states_oldest_first(const Host& host) {
    std::vector<Path> states;
    std::error_code missing;
    for (const auto& file : std::filesystem::directory_iterator(host.state, missing))
        if (file.path().extension() == ".toml")
            states.push_back(file.path());
    std::ranges::sort(states, {}, [](const Path& file) { return last_write_time(file); });
    return states;
}

std::vector<Path> states_after(const Host& host, const Path& state_file) {
    auto states = states_oldest_first(host);
    std::erase_if(states, [&](const Path& file) {
        return last_write_time(file) <= last_write_time(state_file);
    });
    return states;
}

// The first record of a pool or a tunable is the one from before any profile changed it.
void add_first_records(Profile& state, const Profile& later) {
    state.tunables.insert(later.tunables.begin(), later.tunables.end());
    if (!state.pool_zero)
        state.pool_zero = later.pool_zero;
    for (const auto& pool : later.pools)
        if (std::ranges::none_of(state.pools, [&](const ProfilePool& known) {
                return known.nodes == pool.nodes && known.size == pool.size;
            }))
            state.pools.push_back(pool);
}

}  // namespace

Path states_lock(const Host& host) {
    return host.state / "lock";
}

Path saved_state_file(const Host& host, const Path& profile_file) {
    return host.state /
           fmt::format("before-{:016x}.toml",
                       stable_hash(absolute(profile_file).lexically_normal().string()));
}

std::optional<Path> latest_saved_state(const Host& host) {
    const auto states = states_oldest_first(host);
    return states.empty() ? std::nullopt : std::optional(states.back());
}

Tunables tunables_in_use(const Host& host, const Snapshot& machine) {
    Tunables values;
    for (const auto& file : states_oldest_first(host))
        for (const auto& [name, before] : read_profile(file).tunables) {
            const auto now = machine.tunables.find(name);
            if (now == machine.tunables.end())
                require_readable(host, name);
            else if (now->second != before)
                values.insert(*now);
        }
    return values;
}

void push_state(const Host& host, const Path& state_file, const Profile& state) {
    const auto below = latest_saved_state(host);
    replace_file(state_file, write_profile(state));
    // The times give the order, but the clock is coarse, and may be set back.
    if (below && last_write_time(state_file) <= last_write_time(*below))
        last_write_time(state_file, last_write_time(*below) + std::chrono::seconds(1));
}

Profile read_state(const Host& host, const Path& state_file) {
    auto state = read_profile(state_file);
    for (const auto& later : states_after(host, state_file))
        add_first_records(state, read_profile(later));
    return state;
}

void return_to_state(const Host& host, const Path& state_file, const Profile& latest) {
    auto state = read_state(host, state_file);
    add_first_records(state, latest);
    const auto place_in_stack = last_write_time(state_file);
    replace_file(state_file, write_profile(state));
    last_write_time(state_file, place_in_stack);
    for (const auto& later : states_after(host, state_file))
        remove(later);
}

}  // namespace pagetune
