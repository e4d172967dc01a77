// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/holders.hpp"
#include "system/files.hpp"

namespace pagetune {

// The anonymous memory, and the page tables, of the processes of each name. Where they seem to
// have more than the machine's `anonymous_kib`, what they share is looked into.
std::vector<Holder> read_process_memory(const Path& proc,
                                        std::optional<std::uint64_t> anonymous_kib);

}  // namespace pagetune
