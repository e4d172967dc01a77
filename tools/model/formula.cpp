// SPDX-License-Identifier: GPL-2.0-only
#include "model/formula.hpp"

#include <algorithm>
#include <bit>

#include "model/limits.hpp"
#include "model/traits.hpp"

namespace pagetune {
namespace {

std::uint32_t narrow(std::uint64_t pages) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(pages, UINT32_MAX));
}

// Up to Linux 5.13 high is six batches, or a fraction of the zone for each CPU.
Limits limits_by_batch(const Snapshot& snapshot, const Zone& zone, std::uint64_t fraction) {
    if (fraction == 0) {
        const auto batch = kernel_batch(zone.managed_pages, snapshot.page_size,
                                        traits_of(snapshot).has_large_batches != true);
        return {batch, batch > 1 ? 6 * batch : 0};
    }
    const auto high = narrow(zone.managed_pages / fraction);
    const auto most = 8 * static_cast<std::uint32_t>(std::countr_zero(snapshot.page_size));
    return {std::clamp(high / 4, 1U, most), high};
}

std::optional<std::uint64_t> low_watermark(const Snapshot& snapshot, const Zone& zone) {
    const auto kbytes = find_counter(snapshot.sysctls, "min_free_kbytes");
    const auto scale = find_counter(snapshot.sysctls, "watermark_scale_factor");
    if (!kbytes || !scale)
        return std::nullopt;

    const bool movable_apart = traits_of(snapshot).movable_has_token_min.value_or(true);
    std::uint64_t sharing = 0;
    for (const auto& other : snapshot.zones)
        sharing += movable_apart && other.name == "Movable" ? 0 : other.managed_pages;
    const auto share = *kbytes * 1024 / snapshot.page_size * zone.managed_pages /
                       std::max<std::uint64_t>(sharing, 1);
    const auto min = movable_apart && zone.name == "Movable"
                         ? std::clamp<std::uint64_t>(zone.managed_pages / 1024, 32, 128)
                         : share;
    return min + std::max(share / 4, zone.managed_pages * *scale / 10000);
}

std::uint64_t sharing_cpus(const Snapshot& snapshot, const Zone& zone) {
    const auto local = snapshot.topology.node_cpus.find(zone.node);
    if (local != snapshot.topology.node_cpus.end() && !local->second.empty())
        return local->second.size();
    return std::max<std::uint64_t>(zone.cpus.size(), 1);
}

void follow_kernel(Pageset& pageset, const Limits& kernel) {
    if (pageset.bypass)
        return;
    pt_limits limits{kernel.batch, kernel.high, kernel.high_max.value_or(kernel.high)};
    if (const pt_override wish{pageset.wanted.batch, pageset.wanted.high}; pageset.wanted)
        limits = pt_overridden_limits(
            limits, wish, wish.high != 0 ? pageset.high : narrow(pt_override_demand(wish)));
    pageset.batch = limits.batch;
    pageset.high = limits.high_min;
    if (pageset.high_min && kernel.high_max) {
        pageset.high_min = limits.high_min;
        pageset.high_max = limits.high_max;
    }
}

}  // namespace

std::optional<Limits> expected_limits(const Snapshot& snapshot, const Zone& zone) {
    if (const auto fraction = find_counter(snapshot.sysctls, "percpu_pagelist_fraction"))
        return limits_by_batch(snapshot, zone, *fraction);
    const auto fraction = find_counter(snapshot.sysctls, "percpu_pagelist_high_fraction");
    const auto low = low_watermark(snapshot, zone);
    if (!fraction || !low)
        return std::nullopt;

    Limits limits{kernel_batch(zone.managed_pages, snapshot.page_size)};
    const auto share = [&](std::uint64_t pages) {
        return std::max(narrow(pages / sharing_cpus(snapshot, zone)), 4 * limits.batch);
    };
    limits.high = share(*fraction == 0 ? *low : zone.managed_pages / *fraction);
    // Where it cannot be told, the range is the most that any kernel would allow.
    if (traits_of(snapshot).high_tunes_itself != false)
        limits.high_max = *fraction == 0 ? share(zone.managed_pages / 8) : limits.high;
    return limits;
}

Snapshot after_recalc(Snapshot snapshot) {
    for (auto& zone : snapshot.zones) {
        const auto limits = expected_limits(snapshot, zone);
        if (!limits)
            continue;
        for (auto& pageset : zone.cpus)
            follow_kernel(pageset, *limits);
        if (zone.kernel)
            zone.kernel = limits;
    }
    return snapshot;
}

}  // namespace pagetune
