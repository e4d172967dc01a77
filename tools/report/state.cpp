// SPDX-License-Identifier: GPL-2.0-only
#include "report/state.hpp"

#include <fmt/chrono.h>

#include "base/text.hpp"
#include "report/json.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

constexpr std::array numa_names = {"numa_hit",        "numa_miss",  "numa_foreign",
                                   "numa_interleave", "numa_local", "numa_other"};

Json numa_nodes_json(const Snapshot& snapshot) {
    Json nodes = Json::array();
    for (const auto& [node, counters] : snapshot.numa_counters) {
        auto& json = nodes.emplace_back();
        json["node"] = node;
        for (const auto* name : numa_names)
            json[name] = or_null(find_counter(counters, name));
    }
    return nodes;
}

std::string numa_table(const Snapshot& snapshot) {
    std::vector<Row> rows = {{"NODE", "HIT", "MISS", "FOREIGN", "INTERLEAVE", "LOCAL", "OTHER"}};
    for (const auto& [node, counters] : snapshot.numa_counters) {
        auto& row = rows.emplace_back(Row{fmt::to_string(node)});
        for (const auto* name : numa_names) {
            const auto value = find_counter(counters, name);
            row.push_back(value ? fmt::to_string(*value) : "-");
        }
    }
    return rows.size() > 1 ? format_table("rrrrrrr", rows) : "";
}

const char* value_key(std::string_view type) {
    static const std::map<std::string_view, const char*> keys = {
        {"drain", "freed_pages"},       {"numa-stat", "enabled"},  {"restored", "pagesets"},
        {"hook", "attached"},           {"compact", "blocks"},     {"guard", "enabled"},
        {"guard-drain", "freed_pages"}, {"kill-averted", "kills"}, {"yielded", "freed_pages"},
        {"shield", "give_way"},         {"pool", "order"},         {"pool-zero", "enabled"}};
    return keys.contains(type) ? keys.at(type) : "value";
}

Json event_details(const Event& event) {
    Json json = Json::object();
    const auto put = [&](const char* key, bool present, Json value) {
        if (present)
            json[key] = std::move(value);
    };
    put("name", event.name.has_value(), or_null(event.name));
    put("nodes", event.nodes.has_value(), or_null(event.nodes));
    put("zones", event.zones.has_value(), or_null(event.zones));
    put("cpus", event.cpus.has_value(), or_null(event.cpus));
    put("local", event.local, true);
    put("batch", event.values.batch != 0, event.values.batch);
    put("high", event.values.high != 0, event.values.high);
    put("auto_batch", event.auto_batch, true);
    put("auto_high", event.auto_high, true);
    put("duration_ms", event.duration_ms != 0, event.duration_ms);
    put("temporary", event.temporary, true);
    put(value_key(event.type), event.value.has_value(), or_null(event.value));
    return json;
}

}  // namespace

std::string features_report(const std::vector<Feature>& features, Format format) {
    Json list = Json::array();
    std::vector<Row> rows = {{"FEATURE", "STATE", "REASON"}};
    for (const auto& feature : features) {
        list.push_back({{"name", feature.name},
                        {"available", feature.available},
                        {"reason", feature.available ? Json() : Json(feature.reason)}});
        rows.push_back({feature.name, feature.available ? "on" : "off", feature.reason});
    }
    return format == Format::json ? json_document({{"features", list}}) : format_table("lll", rows);
}

std::string numa_report(const Snapshot& snapshot, Format format) {
    const bool enabled = numa_stat_enabled(snapshot).value_or(false);
    if (format == Format::json)
        return json_document(
            {{"enabled", enabled}, {"nodes", enabled ? numa_nodes_json(snapshot) : Json()}});
    return enabled ? "NUMA statistics are on.\n" + numa_table(snapshot)
                   : "NUMA statistics are off, so nothing is counted.\n";
}

std::string switch_report(const std::string& name, bool before, bool after, bool dry_run,
                          Format format) {
    if (format == Format::json)
        return change_document({{"enabled", before}}, {{"enabled", after}}, dry_run);
    return change_line(name, before ? "on" : "off", after ? "on" : "off") + dry_run_note(dry_run);
}

std::string numa_switch_report(const Snapshot& before, bool enable, bool dry_run, Format format) {
    const bool was_enabled = numa_stat_enabled(before).value_or(false);
    const bool erases = was_enabled && !enable;
    if (format == Format::json)
        return json_document({{"dry_run", dry_run},
                              {"changed", was_enabled != enable},
                              {"before", {{"enabled", was_enabled}}},
                              {"after", {{"enabled", enable}}},
                              {"erased", erases ? numa_nodes_json(before) : Json()}});
    const auto word = [](bool on) { return on ? "on" : "off"; };
    if (was_enabled == enable)
        return fmt::format("NUMA statistics are {} already.\n", word(enable));
    return fmt::format(
        "{}NUMA statistics: {} -> {}\n{}",
        erases ? "Turning them off erases these counters:\n" + numa_table(before) : "",
        word(was_enabled), word(enable), dry_run_note(dry_run));
}

std::string event_report(const Event& event, std::chrono::system_clock::time_point time,
                         Format format) {
    const auto seconds = std::chrono::system_clock::to_time_t(time);
    const auto millis = duration_cast<Milliseconds>(time.time_since_epoch()).count() % 1000;
    const auto details = event_details(event);
    if (format == Format::json) {
        Json json = {{"time", fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(seconds), millis)},
                     {"type", event.type},
                     {"source", event.source}};
        json.update(details);
        return json_line(json);
    }
    auto line = fmt::format("{:%T}.{:03} {:<7} {}", fmt::localtime(seconds), millis, event.source,
                            event.type);
    for (const auto& [key, value] : details.items())
        line += value.is_boolean()
                    ? " " + key
                    : fmt::format(" {}={}", key,
                                  value.is_string() ? value.get<std::string>() : value.dump());
    return printable(line) + '\n';
}

}  // namespace pagetune
