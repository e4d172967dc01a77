// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The few fields of /proc/meminfo that are of use.
#include "model/snapshot.hpp"

namespace pagetune {

inline constexpr std::array<std::string_view, 7> meminfo_fields = {
    "MemTotal",       "HugePages_Total", "HugePages_Free", "HugePages_Rsvd",
    "HugePages_Surp", "Hugepagesize",    "Hugetlb"};

// What is missing, or cut short, is left out.
struct Meminfo {
    std::optional<std::uint64_t> total_kib;
    std::optional<HugePool> pool;  // of the default size
    bool has_other_pools = false;
};

Meminfo parse_meminfo(std::string_view text);

}  // namespace pagetune
