// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/batch.hpp"
#include "model/snapshot.hpp"

// The limits that the kernel computes for a zone.
namespace pagetune {

// What a recalculation would give the zone now. Needs the vm sysctls.
std::optional<Limits> expected_limits(const Snapshot& snapshot, const Zone& zone);

// The snapshot as a recalculation would leave it.
Snapshot after_recalc(Snapshot snapshot);

}  // namespace pagetune
