// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/snapshot.hpp"

namespace pagetune {

// A choice of pagesets. What is left out means all.
struct Selection {
    std::optional<IdList> nodes;
    std::vector<std::string> zones;
    std::optional<IdList> cpus;
    bool local = false;  // only the CPUs of each zone's own node

    bool operator==(const Selection&) const = default;
};

// Each throws a usage error that names `what`.
std::optional<IdList> parse_nodes(std::string_view what, std::string_view text);
std::vector<std::string> parse_zones(std::string_view what, std::string_view text);

// Settings wait for a CPU that is offline, so for them a named set takes in such CPUs too.
enum class Cpus { online, possible };

// Takes a list, all, isolated, housekeeping or local.
void parse_cpus(std::string_view what, std::string_view text, const Snapshot& machine,
                Selection& selection, Cpus among = Cpus::online);

bool selects_zone(const Selection& selection, Id node, std::string_view zone);
bool selects_cpu(const Selection& selection, const Topology& topology, Id node, Id cpu);

// Naming what the machine lacks is a usage error.
void check_names(const Snapshot& snapshot, const Selection& selection);

// Keeps only the selected pagesets.
Snapshot filter(Snapshot snapshot, const Selection& selection);

// As filter(), but it checks the names, and matching nothing is an error.
Snapshot select(Snapshot snapshot, const Selection& selection);

}  // namespace pagetune
