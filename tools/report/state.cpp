// SPDX-License-Identifier: GPL-2.0-only
#include "report/state.hpp"

#include <fmt/chrono.h>

#include "base/text.hpp"
#include "report/json.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

Records numa_records(const Snapshot& snapshot) {
    Records nodes;
    for (const auto& [node, counters] : snapshot.numa_counters) {
        auto& record = nodes.emplace_back(Record{{"node", "NODE", node}});
        for (const auto& [key, heading] : {std::pair{"numa_hit", "HIT"},
                                           {"numa_miss", "MISS"},
                                           {"numa_foreign", "FOREIGN"},
                                           {"numa_interleave", "INTERLEAVE"},
                                           {"numa_local", "LOCAL"},
                                           {"numa_other", "OTHER"}}) {
            const auto count = find_counter(counters, key);
            record.push_back({key, heading, or_null(count), count ? fmt::to_string(*count) : "-"});
        }
    }
    return nodes;
}

const char* state_of(const Hook& hook) {
    return hook.kept ? "kept attached" : hook.attached ? "attached while in use" : "detached";
}

Record hook_record(const Hook& hook) {
    return {{"name", "HOOK", hook.name},
            {"attached", "STATE", hook.attached, state_of(hook)},
            {"kept", nullptr, hook.kept}};
}

const char* value_key(std::string_view type) {
    static const std::map<std::string_view, const char*> keys = {{"drain", "freed_pages"},
                                                                 {"numa-stat", "enabled"},
                                                                 {"restored", "pagesets"},
                                                                 {"hook", "attached"},
                                                                 {"compact", "blocks"},
                                                                 {"guard", "enabled"},
                                                                 {"guard-drain", "freed_pages"},
                                                                 {"kill-averted", "kills"},
                                                                 {"yielded", "freed_pages"},
                                                                 {"shield", "give_way"},
                                                                 {"pool", "order"},
                                                                 {"pool-zero", "enabled"},
                                                                 {"pack", "enabled"}};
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

Report features_report(const std::vector<Feature>& features) {
    Records records;
    for (const auto& feature : features)
        records.push_back({{"name", "FEATURE", feature.name},
                           {"available", "STATE", feature.available},
                           {"reason", "REASON", text_or_null(feature.reason)}});
    return {{{"features", json_of(records)}}, table_of(records)};
}

Report hooks_report(const std::vector<Hook>& hooks) {
    Records records(hooks.size());
    std::ranges::transform(hooks, records.begin(), hook_record);
    return {{{"hooks", json_of(records)}}, table_of(records)};
}

Report hook_change_report(const Hook& before, const Hook& after, bool dry_run) {
    return {change_json(json_of(hook_record(before)), json_of(hook_record(after)), dry_run),
            change_line(before.name, state_of(before), state_of(after)) + dry_run_note(dry_run)};
}

Report numa_report(const Snapshot& snapshot) {
    const bool enabled = numa_stat_enabled(snapshot).value_or(false);
    const auto nodes = numa_records(snapshot);
    return {{{"enabled", enabled}, {"nodes", enabled ? json_of(nodes) : Json()}},
            enabled ? "NUMA statistics are on.\n" + table_of(nodes)
                    : "NUMA statistics are off, so nothing is counted.\n"};
}

Report numa_switch_report(const Snapshot& before, bool enable, bool dry_run) {
    const bool was_enabled = numa_stat_enabled(before).value_or(false);
    const bool erases = was_enabled && !enable;
    auto report = change_report({{"enabled", "NUMA statistics", was_enabled, enable}}, dry_run);
    report.json["erased"] = erases ? json_of(numa_records(before)) : Json();
    if (was_enabled == enable)
        report.text = fmt::format("NUMA statistics are {} already.\n", on_off(enable));
    else if (erases)
        report.text.insert(
            0, "Turning them off erases these counters:\n" + table_of(numa_records(before)));
    return report;
}

Json switch_json(const Switch& state) {
    Json json = {{"enabled", state.enabled}};
    json.update(Json(state.counts));
    return json;
}

std::string summary_text(const Setting& setting, const Snapshot& machine) {
    const auto summary = setting.summary ? setting.summary(machine) : "";
    std::string text;
    for (const auto line : split(summary, '\n'))
        text += line.empty() ? "" : wrap(line);
    return text;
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
