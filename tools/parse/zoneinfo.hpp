// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/snapshot.hpp"
#include "parse/lines.hpp"

namespace pagetune {

struct Zoneinfo {
    std::vector<Zone> zones;  // those that have pagesets
    std::map<Id, Counters> numa_counters;
    std::vector<Zone> partial_zones;
    std::vector<std::string> unread;  // what an excerpt lacks

    bool operator==(const Zoneinfo&) const = default;
};

// Refuses, naming the file and line, any text from which it could only get a wrong total.
Zoneinfo parse_zoneinfo(const Place& place, std::string_view text);

// "...", "[...]" or "<snip>", where somebody has left lines out.
bool is_elision(std::string_view line);

// Takes an excerpt too. Zones that are not whole are partial, if they have their watermarks.
Zoneinfo parse_zoneinfo_excerpt(const Place& place, std::string_view text);

}  // namespace pagetune
