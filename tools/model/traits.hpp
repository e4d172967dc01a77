// SPDX-License-Identifier: GPL-2.0-only
// How a machine's kernel behaves, from what its files and the module show.
//
// Vendors backport, so an old release number proves nothing: RHEL 9 says 5.14 and behaves like
// 6.7. They take nothing out, so a new one does. What cannot be told is absent.
#pragma once

#include "model/snapshot.hpp"

namespace pagetune {

struct Traits {
    std::optional<bool> high_tunes_itself;
    // A flush leaves a batch behind, so a list whose high is its batch is never flushed.
    std::optional<bool> flush_keeps_a_batch;
    // It stops at 63 pages of 4 KiB, where it once stopped at 31.
    std::optional<bool> has_large_batches;
    // Movable zones get a token min watermark, and no share of min_free_kbytes.
    std::optional<bool> movable_has_token_min;
    // Only CPUs outside the scheduling domains are spared its housekeeping.
    std::optional<bool> nohz_full_is_not_enough;
};

Traits traits_of(const Snapshot& snapshot);

}  // namespace pagetune
