// SPDX-License-Identifier: GPL-2.0-only
// Whether a zone's limits are ones that some kernel would give a zone of its size.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/units.hpp"
#include "doctor/diagnosis.hpp"
#include "model/formula.hpp"
#include "model/traits.hpp"

namespace pagetune {
namespace {

// Saved files do not mark overrides, but the kernel gives all of a zone's CPUs one batch.
std::optional<Limits> kernels_limits(const Zone& zone) {
    if (zone.kernel)
        return zone.kernel;
    const auto& first = zone.cpus.front();
    if (std::ranges::any_of(zone.cpus, [&](const Pageset& p) { return p.batch != first.batch; }))
        return std::nullopt;
    return Limits{first.batch, first.high_min.value_or(first.high), first.high_max};
}

// Whether these limits may be those of a kernel whose batch stops at 31.
bool may_have_small_batches(const Snapshot& snapshot, const Limits& limits) {
    const bool looks_old = limits.high == 6 * limits.batch || limits.high == 0;
    return !traits_of(snapshot).has_large_batches.value_or(!looks_old);
}

// A zone gains and loses a little after boot, which can tip it over a step of the formula.
bool batch_fits(const Snapshot& snapshot, const Zone& zone, const Limits& limits,
                std::uint64_t page_size) {
    const bool maybe_old = may_have_small_batches(snapshot, limits);
    return std::max(limits.batch, 1U) >=
               kernel_batch(zone.managed_pages * 4 / 5, page_size, maybe_old) &&
           limits.batch <= kernel_batch(zone.managed_pages * 5 / 4, page_size);
}

// The verdict rests on the page size that is assumed, so it names one that would overturn it.
std::string other_page_size(const Snapshot& snapshot, const Zone& zone, const Limits& limits) {
    for (const std::uint64_t size : {65536, 16384})
        if (snapshot.page_size_assumed && batch_fits(snapshot, zone, limits, size))
            return fmt::format(" They would fit if its pages were {}.", format_bytes(size));
    return "";
}

// The old fraction sysctl makes batch a quarter of high, up to a cap. So may an override.
bool set_by_hand(const Snapshot& snapshot, const Zone& zone, const Limits& limits) {
    if (const auto fraction = find_counter(snapshot.sysctls, "percpu_pagelist_fraction"))
        return *fraction != 0;
    if (zone.kernel || snapshot.sysctls.contains("percpu_pagelist_high_fraction"))
        return !zone.kernel && !std::has_single_bit(limits.batch + 1);
    const bool alone_in_zone = limits.high / 4 == limits.batch && limits.high % 4 != 0;
    return !std::has_single_bit(limits.batch + 1) || alone_in_zone;
}

// high is judged only where the sysctls behind it are known.
std::optional<std::uint32_t> better_high(const Snapshot& snapshot, const Zone& zone,
                                         const Limits& limits) {
    const auto expected = expected_limits(snapshot, zone);
    // Without a range, a Movable zone's high depends on watermark rules that vary.
    if (!expected || limits.batch <= 1 || (!limits.high_max && zone.name == "Movable"))
        return std::nullopt;
    // A high that may be tuning itself, with its range unseen, can be anywhere in that range.
    const bool unseen = expected->high_max && !limits.high_max;
    const std::uint64_t has = unseen ? std::ranges::max(zone.cpus, {}, &Pageset::high).high
                                     : limits.high_max.value_or(limits.high);
    const std::uint64_t most = expected->high_max.value_or(expected->high);
    const std::uint64_t least = unseen ? expected->high : most;
    // Offline CPUs and memoryless nodes change how many share a zone, so only a gross misfit
    // counts. Some kernels leave high at 0 until a list is used.
    if (least > 3 * has && !(unseen && has == 0))
        return least;
    return has > 3 * most * zone.cpus.size() ? std::optional(most) : std::nullopt;
}

// A release number cannot tell, since vendors have backported the larger batch.
std::string batch_text(const Snapshot& snapshot, const Zone& zone, std::uint32_t batch) {
    const auto larger = kernel_batch(zone.managed_pages, snapshot.page_size);
    return larger == batch || traits_of(snapshot).has_large_batches.has_value()
               ? fmt::format("batch {}", batch)
               : fmt::format("batch {}, or {} with the ceiling of Linux 4.19", batch, larger);
}

// The module builds on no old kernel. There percpu_pagelist_fraction_sysctl_handler() does it.
const char* how_to_recalculate(const Snapshot& snapshot, const Zone& zone, const Limits& limits) {
    const bool has_fraction_at_0 =
        limits.high == 6 * limits.batch &&
        find_counter(snapshot.sysctls, "percpu_pagelist_fraction").value_or(0) == 0;
    return !zone.kernel && has_fraction_at_0
               ? "pagetune recalc; or, from Linux 3.16, set vm.percpu_pagelist_fraction to 1000 "
                 "and back to 0"
               : "pagetune recalc";
}

}  // namespace

std::optional<Finding> find_stale_limits(const Snapshot& snapshot, const Zone& zone) {
    const auto limits = zone.managed_pages == 0 ? std::nullopt : kernels_limits(zone);
    if (!limits || (!zone.kernel && limits->batch == 1 && limits->high == 0 &&
                    snapshot.page_size_assumed && zone.managed_pages <= 8192))
        return std::nullopt;

    const bool maybe_old = may_have_small_batches(snapshot, *limits);
    const auto batch = kernel_batch(zone.managed_pages, snapshot.page_size, maybe_old);
    const auto high = better_high(snapshot, zone, *limits);
    const bool batch_is_stale = !set_by_hand(snapshot, zone, *limits) &&
                                !batch_fits(snapshot, zone, *limits, snapshot.page_size);
    if (!batch_is_stale && !high)
        return std::nullopt;

    Finding finding{
        "stale-limits",
        Severity::warning,
        fmt::format("batch {} and high {} do not fit a zone of {}, which should have {}.",
                    limits->batch, limits->high_max.value_or(limits->high),
                    format_bytes(zone.managed_pages * snapshot.page_size),
                    batch_is_stale ? batch_text(snapshot, zone, batch)
                                   : fmt::format("high {}", high.value_or(0))),
        how_to_recalculate(snapshot, zone, *limits),
        {{"batch", limits->batch},
         {"high", limits->high},
         {"managed_pages", zone.managed_pages},
         {"expected_batch", batch}},
        zone.node,
        zone.name};
    if (batch_is_stale)
        finding.message += other_page_size(snapshot, zone, *limits);
    if (high)
        finding.evidence["expected_high"] = *high;
    return finding;
}

}  // namespace pagetune
