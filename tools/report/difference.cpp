// SPDX-License-Identifier: GPL-2.0-only
#include "report/difference.hpp"

#include <fmt/format.h>

#include "doctor/diagnosis.hpp"
#include "model/blocks.hpp"
#include "model/groups.hpp"
#include "report/holders.hpp"
#include "report/json.hpp"
#include "report/pagesets.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

using Facts = std::map<std::string, Json>;

// Everything but the limits, by a name that both sides share.
Facts facts_of(const Snapshot& snapshot) {
    Facts facts = {{"kernel", snapshot.kernel_release},
                   {"page size", snapshot.page_size},
                   {"module", snapshot.from_module},
                   {"isolated CPUs", format_id_list(snapshot.topology.isolated)}};
    if (!snapshot.zones.empty() && snapshot.partial_zones.empty())
        facts.insert({{"online CPUs", format_id_list(online_cpus(snapshot))},
                      {"total cached pages", cached_pages(snapshot)},
                      {"total free pages", free_pages(snapshot)}});
    for (const auto& zone : snapshot.partial_zones)
        facts[fmt::format("node {} {} free pages", zone.node, zone.name)] = zone.free_pages;
    for (const auto& zone : snapshot.zones) {
        const auto name = fmt::format("node {} {} ", zone.node, zone.name);
        facts[name + "managed pages"] = zone.managed_pages;
        facts[name + "cached pages"] = cached_pages(zone);
        facts[name + "free pages"] = zone.free_pages;
        facts[name + "held pages"] = zone.held_pages;
    }
    for (const auto& area : snapshot.free_areas) {
        const auto name = fmt::format("node {} {} ", area.node, area.zone);
        const auto order = huge_order(snapshot.page_size, area);
        facts.try_emplace(name + "free pages", pages_from_order(area, 0));
        facts[name + "free huge blocks"] = pages_from_order(area, order) >> order;
    }
    for (const auto& [name, value] : snapshot.sysctls)
        facts[(name == "numa_balancing" ? "kernel." : "vm.") + name] = value;
    for (const auto& [name, value] : snapshot.vmstat)
        for (const auto* prefix : {"pgalloc_", "pgfree", "compact_", "pgmigrate_", "thp_fault_",
                                   "oom_kill", "allocstall", "pgscan_direct", "pgsteal_direct"})
            // Whoever made an excerpt has chosen already.
            if (name.starts_with(prefix) || snapshot.vmstat.size() < 50)
                facts["vmstat " + name] = value;
    for (const auto& [kind, microseconds] : snapshot.psi)
        facts[fmt::format("memory PSI {} us", kind)] = microseconds;
    for (const auto& figure : figures_of(snapshot))
        if (!figure.name.empty())
            facts[figure.name] =
                std::visit([](const auto& value) { return Json(value); }, figure.value);
    for (const auto& finding : diagnose(snapshot))
        facts[fmt::format(
            "finding {}{}", finding.id,
            finding.zone ? fmt::format(" in node {} {}", finding.node.value_or(0), *finding.zone)
                         : "")] = name_of(finding.severity);
    return facts;
}

std::string cell(const Json& value) {
    return value.is_null() ? "-" : value.is_string() ? value.get<std::string>() : value.dump();
}

std::string step_cell(const Json& from, const Json& to) {
    if (!from.is_number() || !to.is_number())
        return "";
    const auto before = from.get<std::uint64_t>();
    const auto after = to.get<std::uint64_t>();
    return after > before ? fmt::format("+{}", after - before) : fmt::format("-{}", before - after);
}

std::optional<double> rate_of(const Json& from, const Json& to, std::optional<double> seconds) {
    if (!from.is_number() || !to.is_number() || !seconds)
        return std::nullopt;
    return (to.get<double>() - from.get<double>()) / *seconds;
}

Json limits_json(const Group& group) {
    return {{"batch", group.limits.batch},
            {"high", group.limits.high_min.value_or(group.min_high)},
            {"high_max", group.limits.high_max.value_or(group.max_high)},
            {"bypass", group.limits.bypass}};
}

// Each side has its key and its heading.
Records drift_records(const std::vector<Drift>& drift, Field actual, Field wanted) {
    Records records;
    for (const auto& item : drift) {
        actual.value = item.actual;
        wanted.value = item.wanted;
        records.push_back({{"setting", "SETTING", item.setting},
                           {"where", "WHERE", text_or_null(item.where)},
                           actual,
                           wanted});
    }
    return records;
}

}  // namespace

Report diff_report(const Snapshot& before, const Snapshot& after, std::optional<double> seconds) {
    auto old_facts = facts_of(before);
    auto new_facts = facts_of(after);
    for (const auto& [name, value] : new_facts)
        old_facts.try_emplace(name);

    Records values;
    for (const auto& [name, from] : old_facts)
        if (const auto& to = new_facts[name]; from != to) {
            const auto rate = rate_of(from, to, seconds);
            values.push_back({{"name", "WHAT", name},
                              {"before", "A", from, cell(from)},
                              {"after", "B", to, cell(to)},
                              {nullptr, "CHANGE", to, step_cell(from, to)},
                              {"per_second", "PER SECOND", or_null(rate),
                               rate ? fmt::format("{:+.1f}", *rate) : ""}});
        }
    Json limits = Json::array();
    for (const auto& change : limit_changes(before, after))
        limits.push_back({{"node", change.node},
                          {"zone", change.zone},
                          {"cpus", change.after.cpus},
                          {"before", limits_json(change.before)},
                          {"after", limits_json(change.after)}});

    const auto holders = holder_changes(before.memory.account, after.memory.account);
    const bool changed = !limits.empty() || !values.empty() || !holders.empty();
    const bool has_limits = !before.zones.empty() && !after.zones.empty();
    const auto text =
        (holders.empty() ? "" : table_of(holders) + '\n') +
        (!has_limits      ? "The limits were not compared, since that takes two whole zoneinfos.\n"
         : limits.empty() ? "No limit differs.\n"
                          : limit_changes_table(before, after)) +
        (values.empty() ? "" : '\n' + table_of(values)) + page_size_note(before);
    return {{{"changed", changed},
             {"seconds", or_null(seconds)},
             {"holders", json_of(holders)},
             {"limits", limits},
             {"values", json_of(values)}},
            changed ? text : "There is no difference.\n"};
}

Report drift_report(const std::vector<Drift>& drift) {
    const auto records = drift_records(drift, {"actual", "IS"}, {"wanted", "SHOULD BE"});
    return {{{"matches", drift.empty()}, {"drift", json_of(records)}},
            drift.empty() ? "The machine matches the profile.\n" : table_of(records)};
}

Report applied_report(const std::vector<Drift>& mended, bool dry_run) {
    const auto records = drift_records(mended, {"before", "BEFORE"}, {"after", "AFTER"});
    return {{{"dry_run", dry_run}, {"changed", !mended.empty()}, {"changes", json_of(records)}},
            mended.empty() ? "Nothing changed: the machine matches already.\n"
                           : table_of(records) + dry_run_note(dry_run)};
}

}  // namespace pagetune
