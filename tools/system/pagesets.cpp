// SPDX-License-Identifier: GPL-2.0-only
#include "system/pagesets.hpp"

#include <fmt/format.h>
#include <linux/pagetune.h>

#include <algorithm>
#include <array>

namespace pagetune {
namespace {

IdList cpu_list(const Attributes& attributes, int type) {
    return parse_id_list(attributes.text(type)).value_or(IdList());
}

void put_list(Request& request, int type, const std::optional<IdList>& ids) {
    if (ids)
        request.text(type, format_id_list(*ids));
}

void put_selection(Request& request, const Selection& selection) {
    put_list(request, PAGETUNE_A_RULE_NODES, selection.nodes);
    put_list(request, PAGETUNE_A_RULE_CPUS, selection.cpus);
    if (!selection.zones.empty())
        request.text(PAGETUNE_A_RULE_ZONES, fmt::format("{}", fmt::join(selection.zones, ",")));
    request.flag(PAGETUNE_A_RULE_LOCAL, selection.local);
}

void put_rule(Request& request, const Rule& rule) {
    put_selection(request, rule.where);
    if (rule.batch)
        request.u32(PAGETUNE_A_RULE_BATCH, *rule.batch);
    if (rule.high)
        request.u32(PAGETUNE_A_RULE_HIGH, *rule.high);
    request.flag(PAGETUNE_A_RULE_AUTO_BATCH, rule.reset && !rule.batch);
    request.flag(PAGETUNE_A_RULE_AUTO_HIGH, rule.reset && !rule.high);
}

Request change_request(int command, const Change& change, Consent consent) {
    auto request = request_with(command, consent);
    request.flag(PAGETUNE_A_REPLACE, change.replace)
        .flag(PAGETUNE_A_TEMPORARY, change.temporary)
        .flag(PAGETUNE_A_ALLOW_LARGE, change.allow_large);
    put_list(request, PAGETUNE_A_BYPASS_CPUS, change.bypass_cpus);
    put_list(request, PAGETUNE_A_BYPASS_ON, change.bypass_on);
    put_list(request, PAGETUNE_A_BYPASS_OFF, change.bypass_off);
    if (change.duration)
        request.u32(PAGETUNE_A_DURATION_MS, static_cast<std::uint32_t>(change.duration->count()));
    for (const auto& rule : change.rules)
        request.nest(PAGETUNE_A_RULE, [&] { put_rule(request, rule); });
    return request;
}

Zone to_zone(const Attributes& reply) {
    return {.node = reply.u32(PAGETUNE_A_ZONE_NODE),
            .name = reply.text(PAGETUNE_A_ZONE_NAME),
            .managed_pages = reply.u64(PAGETUNE_A_ZONE_MANAGED_PAGES),
            .free_pages = reply.u64(PAGETUNE_A_ZONE_FREE_PAGES),
            .low_watermark = reply.u64(PAGETUNE_A_ZONE_LOW_WATERMARK),
            .kernel = Limits{reply.u32(PAGETUNE_A_ZONE_KERNEL_BATCH),
                             reply.u32(PAGETUNE_A_ZONE_KERNEL_HIGH),
                             reply.find_u32(PAGETUNE_A_ZONE_KERNEL_HIGH_MAX)},
            .overwrites = reply.u64(PAGETUNE_A_ZONE_OVERWRITES),
            .allow_large = reply.has(PAGETUNE_A_ZONE_ALLOW_LARGE)};
}

Pageset to_pageset(const Attributes& reply) {
    return {.cpu = reply.u32(PAGETUNE_A_PAGESET_CPU),
            .count = reply.u32(PAGETUNE_A_PAGESET_COUNT),
            .batch = reply.u32(PAGETUNE_A_PAGESET_BATCH),
            .high = reply.u32(PAGETUNE_A_PAGESET_HIGH),
            .high_min = reply.find_u32(PAGETUNE_A_PAGESET_HIGH_MIN),
            .high_max = reply.find_u32(PAGETUNE_A_PAGESET_HIGH_MAX),
            .wanted = {reply.u32(PAGETUNE_A_PAGESET_OVERRIDE_BATCH),
                       reply.u32(PAGETUNE_A_PAGESET_OVERRIDE_HIGH)},
            .lasting = {reply.u32(PAGETUNE_A_PAGESET_LASTING_BATCH),
                        reply.u32(PAGETUNE_A_PAGESET_LASTING_HIGH)},
            .expires_ms = reply.u32(PAGETUNE_A_PAGESET_EXPIRES_MS),
            .bypass = reply.has(PAGETUNE_A_PAGESET_BYPASS)};
}

// Returns false if a zone came or went between the two dumps.
bool read_zones(Netlink& module, const Request& pagesets, std::vector<Zone>& zones) {
    zones.clear();
    for (const auto& reply : module.dump(Request(PAGETUNE_CMD_ZONE_GET)))
        zones.push_back(to_zone(reply));

    auto zone = zones.begin();
    for (const auto& reply : module.dump(pagesets)) {
        const Attributes entry(reply.bytes(PAGETUNE_A_PAGESET));
        const auto node = entry.u32(PAGETUNE_A_PAGESET_NODE);
        const auto name = entry.text(PAGETUNE_A_PAGESET_ZONE);
        zone = std::find_if(zone, zones.end(),
                            [&](const Zone& z) { return z.node == node && z.name == name; });
        if (zone == zones.end())
            return false;
        (entry.has(PAGETUNE_A_PAGESET_OFFLINE) ? zone->offline_cpus : zone->cpus)
            .push_back(to_pageset(entry));
    }
    return std::ranges::none_of(zones, [](const Zone& z) { return z.cpus.empty(); });
}

void read_state(Netlink& module, const Request& pagesets, Snapshot& snapshot) {
    for (int attempt = 1; !read_zones(module, pagesets, snapshot.zones); attempt++)
        if (attempt == 10)
            throw Error(Exit::failed, "zones kept coming and going while they were being read",
                        "Try again when hotplug has finished.", EBUSY);
    snapshot.from_module = true;
    snapshot.temporary =
        module.call(Request(PAGETUNE_CMD_STATE_GET)).has(PAGETUNE_A_STATE_TEMPORARY);
}

}  // namespace

std::string enum_name(std::uint32_t value, std::span<const char* const> names) {
    return value >= 1 && value <= names.size() ? names[value - 1]
                                               : fmt::format("unknown-{}", value);
}

Request request_with(int command, Consent consent) {
    Request request(command);
    request.flag(PAGETUNE_A_FORCE, consent.force).flag(PAGETUNE_A_DRY_RUN, consent.dry_run);
    return request;
}

void put_target(Request& request, const Selection& target) {
    if (target != Selection())
        request.nest(PAGETUNE_A_TARGET, [&] { put_selection(request, target); });
}

std::vector<Feature> read_features(Netlink& module) {
    std::vector<Feature> features;
    for (const auto& reply : module.dump(Request(PAGETUNE_CMD_FEATURE_GET)))
        features.push_back({reply.text(PAGETUNE_A_FEATURE_NAME),
                            reply.has(PAGETUNE_A_FEATURE_AVAILABLE),
                            reply.text(PAGETUNE_A_FEATURE_REASON)});
    return features;
}

bool has_feature(Netlink& module, std::string_view name) {
    return std::ranges::any_of(read_features(module), [&](const Feature& feature) {
        return feature.available && feature.name == name;
    });
}

void read_pagesets(Netlink& module, Snapshot& snapshot) {
    read_state(module, Request(PAGETUNE_CMD_PAGESET_GET), snapshot);
}

void preview_change(Netlink& module, const Change& change, Consent consent, Snapshot& snapshot) {
    read_state(module, change_request(PAGETUNE_CMD_SETTINGS_PREVIEW, change, consent), snapshot);
}

std::vector<SkippedZone> apply_change(Netlink& module, const Change& change, Consent consent) {
    std::vector<SkippedZone> skipped;
    const auto reply = module.call(change_request(PAGETUNE_CMD_SETTINGS_SET, change, consent));
    for (const auto& zone : reply.nests(PAGETUNE_A_SKIPPED))
        skipped.push_back({zone.u32(PAGETUNE_A_SKIP_NODE), zone.text(PAGETUNE_A_SKIP_ZONE),
                           zone.text(PAGETUNE_A_SKIP_REASON)});
    return skipped;
}

void recalc(Netlink& module, Consent consent) {
    module.call(request_with(PAGETUNE_CMD_RECALC, {.dry_run = consent.dry_run}));
}

std::uint64_t drain(Netlink& module, const Selection& target, Consent consent) {
    auto request = request_with(PAGETUNE_CMD_DRAIN, consent);
    put_target(request, target);
    return module.call(request).u64(PAGETUNE_A_FREED_PAGES);
}

void set_numa_stat(Netlink& module, bool enabled, Consent consent) {
    module.call(
        request_with(PAGETUNE_CMD_NUMA_STAT_SET, consent).u32(PAGETUNE_A_ENABLED, enabled ? 1 : 0));
}

void release(Netlink& module) {
    module.call(Request(PAGETUNE_CMD_RELEASE));
}

void report_partitions(Netlink& module, const IdList& cpus) {
    const auto state = module.call(Request(PAGETUNE_CMD_STATE_GET));
    if (cpu_list(state, PAGETUNE_A_STATE_PARTITION_CPUS) != cpus)
        module.call(Request(PAGETUNE_CMD_ISOLATED_SET)
                        .text(PAGETUNE_A_PARTITION_CPUS, format_id_list(cpus)));
}

Event to_event(const Attributes& message) {
    static constexpr std::array types = {
        "set",      "reset",   "bypass",   "recalc", "drain",     "numa-stat", "isolated",
        "restored", "expired", "released", "hook",   "hugeclear", "compact"};
    static constexpr std::array sources = {"netlink", "sysfs", "module"};
    Event event{.type = enum_name(message.u32(PAGETUNE_A_EVENT_TYPE), types),
                .source = enum_name(message.u32(PAGETUNE_A_EVENT_SOURCE), sources),
                .nodes = message.find_text(PAGETUNE_A_EVENT_NODES),
                .zones = message.find_text(PAGETUNE_A_EVENT_ZONES),
                .cpus = message.find_text(PAGETUNE_A_EVENT_CPUS),
                .local = message.has(PAGETUNE_A_EVENT_LOCAL),
                .values = {message.u32(PAGETUNE_A_EVENT_BATCH), message.u32(PAGETUNE_A_EVENT_HIGH)},
                .auto_batch = message.has(PAGETUNE_A_EVENT_AUTO_BATCH),
                .auto_high = message.has(PAGETUNE_A_EVENT_AUTO_HIGH),
                .temporary = message.has(PAGETUNE_A_EVENT_TEMPORARY),
                .duration_ms = message.u32(PAGETUNE_A_EVENT_DURATION_MS)};
    if (message.has(PAGETUNE_A_EVENT_VALUE))
        event.value = message.u64(PAGETUNE_A_EVENT_VALUE);
    event.name = message.find_text(PAGETUNE_A_EVENT_NAME);
    return event;
}

}  // namespace pagetune
