// SPDX-License-Identifier: GPL-2.0-only
#include "model/traits.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace pagetune {
namespace {

using Answer = std::optional<bool>;

constexpr std::uint64_t largest_token_min = 128;

// True or nothing.
Answer proven_by_release(const Snapshot& snapshot, std::uint64_t major, std::uint64_t minor) {
    const std::string_view release = snapshot.kernel_release;
    const auto parts = split(release.substr(0, release.find_first_not_of("0123456789.")), '.');
    const bool reached =
        parts.size() >= 2 && std::pair(to_number(parts[0]).value_or(0),
                                       to_number(parts[1]).value_or(0)) >= std::pair(major, minor);
    return reached ? Answer(true) : std::nullopt;
}

// Linux 5.14 renamed the sysctl when it began to size high by the watermarks.
Answer follows_watermarks(const Snapshot& snapshot) {
    if (snapshot.sysctls.contains("percpu_pagelist_fraction"))
        return false;
    return snapshot.sysctls.contains("percpu_pagelist_high_fraction")
               ? true
               : proven_by_release(snapshot, 5, 14);
}

Answer high_tunes_itself(const Snapshot& snapshot) {
    for (const auto& zone : snapshot.zones) {
        if (zone.kernel)
            return zone.kernel->high_max.has_value();
        if (!zone.cpus.empty() && zone.cpus.front().high_max)
            return true;
    }
    return follows_watermarks(snapshot) == false ? false : proven_by_release(snapshot, 6, 7);
}

Answer has_large_batches(const Snapshot& snapshot) {
    // The module builds on no kernel with small ones.
    const bool shown = std::ranges::any_of(snapshot.zones, [](const Zone& zone) {
        return zone.kernel || (!zone.cpus.empty() && zone.cpus.front().batch == 63);
    });
    return shown || follows_watermarks(snapshot) == true ? true
                                                         : proven_by_release(snapshot, 4, 19);
}

Answer movable_has_token_min(const Snapshot& snapshot) {
    for (const auto& zone : snapshot.zones)
        if (zone.name == "Movable" && zone.min_watermark != 0)
            return zone.min_watermark <= largest_token_min;
    return proven_by_release(snapshot, 6, 4);
}

}  // namespace

Traits traits_of(const Snapshot& snapshot) {
    return {high_tunes_itself(snapshot), follows_watermarks(snapshot), has_large_batches(snapshot),
            movable_has_token_min(snapshot), proven_by_release(snapshot, 7, 0)};
}

}  // namespace pagetune
