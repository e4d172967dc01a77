// SPDX-License-Identifier: GPL-2.0-only
#include "model/traits.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "model/batch.hpp"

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

// Limits that no kernel before Linux 4.19 gives: those had high at six batches, or took both from
// vm.percpu_pagelist_fraction.
bool shows_large_batches(const Pageset& pageset, std::uint64_t page_size) {
    const bool by_fraction =
        pageset.high / 4 == pageset.batch || !std::has_single_bit(pageset.batch + 1);
    return pageset.batch > 1 && !by_fraction &&
           (pageset.high != 6 * pageset.batch ||
            pageset.batch > kernel_batch(UINT32_MAX, page_size, true));
}

// The zone stops at the old ceiling, though it is well large enough for more.
bool shows_small_batches(const Zone& zone, std::uint64_t page_size) {
    const auto ceiling = kernel_batch(UINT32_MAX, page_size, true);
    return !zone.cpus.empty() && zone.cpus.front().batch == ceiling &&
           zone.cpus.front().high == 6 * ceiling &&
           kernel_batch(zone.managed_pages * 4 / 5, page_size) > ceiling;
}

Answer has_large_batches(const Snapshot& snapshot) {
    const auto any_zone = [&](auto test) { return std::ranges::any_of(snapshot.zones, test); };
    // The module builds on no kernel with small ones.
    const auto is_large = [&](const Zone& zone) {
        return zone.kernel ||
               (!zone.cpus.empty() && shows_large_batches(zone.cpus.front(), snapshot.page_size));
    };
    if (any_zone(is_large) || follows_watermarks(snapshot) == true ||
        proven_by_release(snapshot, 4, 19))
        return true;
    if (any_zone([&](const Zone& zone) { return shows_small_batches(zone, snapshot.page_size); }))
        return false;
    return std::nullopt;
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
