// SPDX-License-Identifier: GPL-2.0-only
#include "report/difference.hpp"

#include <fmt/format.h>

#include "doctor/diagnosis.hpp"
#include "model/blocks.hpp"
#include "model/groups.hpp"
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
    for (const auto& hook : snapshot.hooks)
        facts["hook " + hook.name] = hook.attached;
    for (const auto& [kind, microseconds] : snapshot.psi)
        facts[fmt::format("memory PSI {} us", kind)] = microseconds;
    if (snapshot.guard) {
        facts["guard"] = snapshot.guard->enabled;
        facts["guard drains"] = snapshot.guard->drains;
        facts["guard kills averted"] = snapshot.guard->kills_averted;
    }
    if (snapshot.shield) {
        facts["shield"] = format_id_list(snapshot.shield->cpus);
        facts["shield gives way"] = snapshot.shield->give_way;
    }
    if (snapshot.hugeclear)
        facts["hugeclear"] = snapshot.hugeclear->mode;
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
            {"high", group.limits.high_min.value_or(group.least_high)},
            {"high_max", group.limits.high_max.value_or(group.most_high)},
            {"bypass", group.limits.bypass}};
}

Json drift_json(const std::vector<Drift>& drift, const char* actual, const char* wanted) {
    Json list = Json::array();
    for (const auto& item : drift)
        list.push_back({{"setting", item.setting},
                        {"where", item.where.empty() ? Json() : Json(item.where)},
                        {actual, item.actual},
                        {wanted, item.wanted}});
    return list;
}

std::string drift_table(const std::vector<Drift>& drift, const char* actual, const char* wanted) {
    std::vector<Row> rows = {{"SETTING", "WHERE", actual, wanted}};
    for (const auto& item : drift)
        rows.push_back({item.setting, item.where, item.actual, item.wanted});
    return format_table("llll", rows);
}

}  // namespace

std::string diff_report(const Snapshot& before, const Snapshot& after, Format format,
                        std::optional<double> seconds) {
    auto old_facts = facts_of(before);
    auto new_facts = facts_of(after);
    for (const auto& [name, value] : new_facts)
        old_facts.try_emplace(name);

    Json values = Json::array();
    std::vector<Row> rows = {{"WHAT", "A", "B", "CHANGE", "PER SECOND"}};
    for (const auto& [name, from] : old_facts)
        if (const auto& to = new_facts[name]; from != to) {
            const auto rate = rate_of(from, to, seconds);
            values.push_back(
                {{"name", name}, {"before", from}, {"after", to}, {"per_second", or_null(rate)}});
            rows.push_back({name, cell(from), cell(to), step_cell(from, to),
                            rate ? fmt::format("{:+.1f}", *rate) : ""});
        }
    Json limits = Json::array();
    for (const auto& change : limit_changes(before, after))
        limits.push_back({{"node", change.node},
                          {"zone", change.zone},
                          {"cpus", change.after.cpus},
                          {"before", limits_json(change.before)},
                          {"after", limits_json(change.after)}});

    if (format == Format::json)
        return json_document({{"changed", !limits.empty() || !values.empty()},
                              {"seconds", or_null(seconds)},
                              {"limits", limits},
                              {"values", values}});
    if (values.empty() && limits.empty())
        return "There is no difference.\n";
    const bool has_limits = !before.zones.empty() && !after.zones.empty();
    return (!has_limits ? "The limits were not compared, since that takes two whole zoneinfos.\n"
            : limits.empty() ? "No limit differs.\n"
                             : limit_changes_table(before, after)) +
           (values.empty() ? "" : '\n' + format_table("lrrrr", rows)) + page_size_note(before);
}

std::string drift_report(const std::vector<Drift>& drift, Format format) {
    if (format == Format::json)
        return json_document(
            {{"matches", drift.empty()}, {"drift", drift_json(drift, "actual", "wanted")}});
    return drift.empty() ? "The machine matches the profile.\n"
                         : drift_table(drift, "IS", "SHOULD BE");
}

std::string applied_report(const std::vector<Drift>& mended, bool dry_run, Format format) {
    if (format == Format::json)
        return json_document({{"dry_run", dry_run},
                              {"changed", !mended.empty()},
                              {"changes", drift_json(mended, "before", "after")}});
    return mended.empty() ? "Nothing changed: the machine matches already.\n"
                          : drift_table(mended, "BEFORE", "AFTER") + dry_run_note(dry_run);
}

}  // namespace pagetune
