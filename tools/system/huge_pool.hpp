// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The kernel's pools of huge pages.
#include "system/machine.hpp"

namespace pagetune {

bool has_huge_pool(const Host& host, Id node, unsigned order);
// Returns by how many pages it really grew.
std::uint64_t grow_huge_pool(const Host& host, Id node, unsigned order, std::uint64_t count);

}  // namespace pagetune
