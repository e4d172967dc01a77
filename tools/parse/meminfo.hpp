// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The fields of /proc/meminfo that are of use.
#include "model/snapshot.hpp"

namespace pagetune {

// The line's field, if that is one of them. /proc/PID/status has others of the same shape.
std::optional<std::string_view> meminfo_key(std::string_view line);

// What is missing, or cut short, is left out.
struct Meminfo {
    Counters fields;
    std::optional<HugePool> pool;  // of the default size
    bool has_other_pools = false;
};

Meminfo parse_meminfo(std::string_view text);

}  // namespace pagetune
