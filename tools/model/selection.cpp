// SPDX-License-Identifier: GPL-2.0-only
#include "model/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace pagetune {
namespace {

IdList parse_list(std::string_view what, std::string_view text, std::string_view words) {
    const auto ids = parse_id_list(text);
    if (!ids || ids->empty())
        throw Error(Exit::usage, fmt::format("{}: {} is not a list", what, quote(text)),
                    fmt::format("Write it like 0-3,8, or use {}.", words));
    return *ids;
}

void check_known(std::string_view kind, const std::optional<IdList>& asked, const IdList& known) {
    if (const auto unknown = asked.value_or(IdList()) - known; !unknown.empty())
        throw Error(Exit::usage, fmt::format("no such {}: {}", kind, abbreviate_id_list(unknown)),
                    fmt::format("Choose from {}.", format_id_list(known)));
}

}  // namespace

void check_names(const Snapshot& snapshot, const Selection& selection) {
    IdList nodes;
    std::map<std::string, std::string> zones;
    for (const auto& [node, cpus] : snapshot.topology.node_cpus)
        nodes.insert(node);
    for (const auto& zone : snapshot.zones) {
        nodes.insert(zone.node);
        zones[lower_case(zone.name)] = zone.name;
    }
    for (const auto& area : snapshot.free_areas) {
        nodes.insert(area.node);
        zones[lower_case(area.zone)] = area.zone;
    }
    check_known("node", selection.nodes, nodes);
    if (selection.cpus)
        check_known("online CPU", selection.cpus, online_cpus(snapshot));
    for (const auto& name : selection.zones) {
        if (zones.contains(lower_case(name)))
            continue;
        std::string known;
        for (const auto& [key, spelling] : zones)
            known += (known.empty() ? "" : ", ") + spelling;
        throw Error(Exit::usage, fmt::format("no such zone: {}", quote(name)),
                    fmt::format("Choose from {}.", known));
    }
    if (selection.local && nodes.size() > 1 && snapshot.topology.node_cpus.empty())
        throw Error(Exit::usage, "the saved files do not say which CPUs are local to a node",
                    "Name the CPUs by number.");
}

std::optional<IdList> parse_nodes(std::string_view what, std::string_view text) {
    if (lower_case(text) == "all")
        return std::nullopt;
    return parse_list(what, text, "all");
}

std::vector<std::string> parse_zones(std::string_view what, std::string_view text) {
    std::vector<std::string> zones;
    if (lower_case(text) == "all")
        return zones;
    for (const auto name : split(text, ',')) {
        if (name.empty() || printable(name) != name)
            throw Error(Exit::usage,
                        fmt::format("{}: {} is not a list of zones", what, quote(text)),
                        "Write it like Normal or DMA32,Normal.");
        zones.emplace_back(name);
    }
    return zones;
}

void parse_cpus(std::string_view what, std::string_view text, const Snapshot& machine,
                Selection& selection, Cpus among) {
    const auto word = lower_case(text);
    if (word == "local") {
        selection.local = true;
    } else if (word == "housekeeping" || word == "isolated") {
        const auto all = among == Cpus::online ? online_cpus(machine) : possible_cpus(machine);
        const auto housekeeping = all - machine.topology.isolated;
        selection.cpus = word == "isolated" ? all - housekeeping : housekeeping;
        if (selection.cpus->empty())
            throw Error(Exit::usage, fmt::format("{}: there is no {} CPU", what, word),
                        "Name the CPUs by number.");
    } else if (word != "all") {
        selection.cpus = parse_list(what, text, "all, isolated, housekeeping or local");
    }
}

bool selects_zone(const Selection& selection, Id node, std::string_view zone) {
    const auto same = [&](const std::string& name) { return lower_case(name) == lower_case(zone); };
    return (!selection.nodes || selection.nodes->contains(node)) &&
           (selection.zones.empty() || std::ranges::any_of(selection.zones, same));
}

bool selects_cpu(const Selection& selection, const Topology& topology, Id node, Id cpu) {
    if (selection.cpus && !selection.cpus->contains(cpu))
        return false;
    // A kernel without NUMA lists no nodes, and every CPU is local.
    if (!selection.local || topology.node_cpus.empty())
        return true;
    const auto local = topology.node_cpus.find(node);
    return local != topology.node_cpus.end() && local->second.contains(cpu);
}

Snapshot filter(Snapshot snapshot, const Selection& selection) {
    for (auto& zone : snapshot.zones) {
        const auto unwanted = [&](const Pageset& pageset) {
            return !selects_cpu(selection, snapshot.topology, zone.node, pageset.cpu);
        };
        std::erase_if(zone.cpus, unwanted);
        std::erase_if(zone.offline_cpus, unwanted);
    }
    std::erase_if(snapshot.zones, [&](const Zone& zone) {
        return !selects_zone(selection, zone.node, zone.name) ||
               (zone.cpus.empty() && zone.offline_cpus.empty());
    });
    return snapshot;
}

Snapshot select(Snapshot snapshot, const Selection& selection) {
    check_names(snapshot, selection);
    auto selected = filter(std::move(snapshot), selection);
    if (selected.zones.empty())
        throw Error(Exit::usage, "the selection matches no pageset",
                    "Run pagetune show to see the nodes, zones and CPUs.");
    return selected;
}

}  // namespace pagetune
