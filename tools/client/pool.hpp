// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Zeroing the pools' free pages, and winning gigantic ones.
#include "client/module.hpp"
#include "model/ranges.hpp"

namespace pagetune {

// Fills in how many pages of each pool are zeroed, if this user may know.
void read_zeroed(Module& module, Snapshot& machine);

struct ZeroedPiece {
    std::uint64_t bytes = 0;
    bool more = false;
};

// Off makes every page count as dirty again.
void set_zeroing(Module& module, bool on, const RequestFlags& flags);
// Fails with ESTALE while zeroing is off.
ZeroedPiece zero_some(Module& module, Id node, unsigned order, const RequestFlags& flags);
// Grows whenever a page goes back to a pool.
std::uint64_t count_pool_frees(Module& module);

// With `settle` the batches of every CPU are drained first, which is noisy.
std::vector<Range> read_ranges(Module& module, const Selection& zones, unsigned order,
                               const std::optional<RequestFlags>& settle);

// `pages` is what the node's pool is to have with the new one. Only its count shows success.
void grow_from(Module& module, const Range& range, std::uint64_t pages, const RequestFlags& flags);

}  // namespace pagetune
