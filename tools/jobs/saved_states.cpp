// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/saved_states.hpp"

#include <fmt/format.h>

#include "parse/profile_file.hpp"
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
    std::optional<Path> latest;
    std::error_code missing;
    for (const auto& file : std::filesystem::directory_iterator(host.state, missing))
        if (file.path().extension() == ".toml" &&
            (!latest || file.last_write_time() > last_write_time(*latest)))
            latest = file.path();
    return latest;
}

void push_state(const Host& host, const Path& state_file, const Profile& state) {
    const auto below = latest_saved_state(host);
    replace_file(state_file, write_profile(state));
    // The times give the order, but the clock is coarse, and may be set back.
    if (below && last_write_time(state_file) <= last_write_time(*below))
        last_write_time(state_file, last_write_time(*below) + std::chrono::seconds(1));
}

void drop_later_states(const Host& host, const Path& state_file) {
    for (auto latest = latest_saved_state(host); latest && latest != state_file;
         latest = latest_saved_state(host))
        remove(*latest);
}

}  // namespace pagetune
