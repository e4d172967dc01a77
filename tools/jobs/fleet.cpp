// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/fleet.hpp"

#include "settings/table.hpp"
#include "system/output.hpp"

namespace pagetune {

std::optional<Path> profile_at_boot(const Path& etc) {
    std::error_code missing;
    if (!is_symlink(etc / "systemd/system/sysinit.target.wants/pagetune.service", missing))
        return std::nullopt;
    return etc / "pagetune/profile.toml";
}

ProfileHealth check_health(const Path& file, const Snapshot& machine) {
    try {
        const auto profile = read_profile(file);
        if (machine.features.empty())
            return {.is_valid = true};
        return {true, check_profile(profile, machine).size()};
    } catch (const Error& error) {
        remark("The profile cannot be checked: " + printable(error.what()) + ".\n");
        return {};
    }
}

}  // namespace pagetune
