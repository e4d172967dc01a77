// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/selection.hpp"
#include "model/units.hpp"

namespace pagetune {

struct Rule {
    Selection where;
    std::optional<std::uint32_t> batch;
    std::optional<std::uint32_t> high;
    bool reset = false;  // drop the override of whichever of the two is not given

    bool operator==(const Rule&) const = default;
};

// One request. The module applies it whole or not at all.
struct Change {
    std::vector<Rule> rules;
    std::optional<IdList> bypass_cpus;
    std::optional<IdList> bypass_on;
    std::optional<IdList> bypass_off;
    std::optional<Milliseconds> duration;
    bool replace = false;
    bool temporary = false;
    bool allow_large = false;
};

// What every request that changes something carries.
struct Consent {
    bool force = false;
    bool dry_run = false;
};

struct SkippedZone {
    Id node = 0;
    std::string zone;
    std::string reason;
};

// One change, as the module announces it.
struct Event {
    std::string type;
    std::string source;
    std::optional<std::string> nodes;
    std::optional<std::string> zones;
    std::optional<std::string> cpus;
    bool local = false;
    Override values;
    bool auto_batch = false;
    bool auto_high = false;
    bool temporary = false;
    std::uint32_t duration_ms = 0;
    std::optional<std::uint64_t> value;
    std::optional<std::string> name;
};

}  // namespace pagetune
