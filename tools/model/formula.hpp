// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/snapshot.hpp"

// The limits that the kernel computes for a zone.
namespace pagetune {

// Before Linux 4.19, batch stopped at half of today's ceiling.
std::uint32_t kernel_batch(std::uint64_t managed_pages, std::uint64_t page_size,
                           bool before_4_19 = false);

// What a recalculation would give the zone now. Needs the vm sysctls.
std::optional<Limits> expected_limits(const Snapshot& snapshot, const Zone& zone);

// The snapshot as a recalculation would leave it.
Snapshot after_recalc(Snapshot snapshot);

}  // namespace pagetune
