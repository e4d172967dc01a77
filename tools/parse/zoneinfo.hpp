// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/snapshot.hpp"

namespace pagetune {

struct Zoneinfo {
    std::vector<Zone> zones;  // those that have pagesets
    std::map<Id, Counters> numa_counters;

    bool operator==(const Zoneinfo&) const = default;
};

// Refuses, naming the file and line, any text from which it could only get a wrong total.
Zoneinfo parse_zoneinfo(std::string_view file, std::string_view text);

}  // namespace pagetune
