// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The kernel's pools of huge pages.
#include "model/snapshot.hpp"
#include "system/files.hpp"

namespace pagetune {

// From a live or saved /sys: the whole machine's first, then by node, each by size.
std::vector<HugePool> read_pools(const Path& sys, const Tree& files = {});

// These are for a running kernel. One without NUMA has only node 0.
std::optional<HugePool> read_pool(const Path& sys, Id node, std::uint64_t size);
// `pages` leaves out surplus ones. The kernel does what it can, and does not say if that was less.
void resize_pool(const Path& sys, Id node, std::uint64_t size, std::uint64_t pages);
// Returns by how many pages it really grew.
std::uint64_t grow_pool(const Path& sys, Id node, std::uint64_t size, std::uint64_t count);

// Whether the kernel takes gigantic pages from an area that it set aside at boot.
bool has_hugetlb_cma(const Path& proc);

}  // namespace pagetune
