// SPDX-License-Identifier: GPL-2.0-only
#include "client/state.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include "system/process_table.hpp"

namespace pagetune {
namespace {

constexpr std::array lease_names = {PAGETUNE_LEASE_NAMES};

Hook to_hook(const Attributes& hook) {
    return {hook.text(PAGETUNE_A_HOOK_NAME), hook.has(PAGETUNE_A_HOOK_ATTACHED),
            hook.has(PAGETUNE_A_HOOK_KEPT)};
}

}  // namespace

std::vector<Feature> read_features(Module& module) {
    std::vector<Feature> features;
    for (const auto& reply : module.dump(Request(PAGETUNE_CMD_FEATURE_GET)))
        features.push_back({reply.text(PAGETUNE_A_FEATURE_NAME),
                            reply.has(PAGETUNE_A_FEATURE_AVAILABLE),
                            reply.text(PAGETUNE_A_FEATURE_REASON)});
    return features;
}

std::vector<Hook> read_hooks(Module& module) {
    std::vector<Hook> hooks;
    for (const auto& hook :
         module.call(Request(PAGETUNE_CMD_STATE_GET)).nests(PAGETUNE_A_STATE_HOOK))
        hooks.push_back(to_hook(hook));
    return hooks;
}

void keep_hook(Module& module, const std::string& name, bool keep, const RequestFlags& flags,
               Lifetime lifetime) {
    auto request = request_with(PAGETUNE_CMD_HOOK_SET, flags, lifetime);
    if (lifetime == Lifetime::temporary)
        request.needs(PAGETUNE_LEASE_HOOKS);
    module.call(request.text(PAGETUNE_A_NAME, name).flag(PAGETUNE_A_KEEP, keep));
}

void stop_keeping_hook(Module& module, const std::string& name, bool keep_zeroing,
                       const RequestFlags& flags) {
    module.call(request_with(PAGETUNE_CMD_HOOK_SET, flags)
                    .text(PAGETUNE_A_NAME, name)
                    .flag(PAGETUNE_A_KEEP_ZEROING, keep_zeroing));
}

Hook preview_hook(Module& module, const std::string& name, bool keep, const RequestFlags& flags) {
    const auto reply = module.call(request_with(PAGETUNE_CMD_HOOK_PREVIEW, flags)
                                       .text(PAGETUNE_A_NAME, name)
                                       .flag(PAGETUNE_A_KEEP, keep));
    return to_hook(Attributes(reply.bytes(PAGETUNE_A_HOOK)));
}

std::vector<Lease> read_leases(Module& module) {
    std::vector<Lease> leases;
    try {
        for (const auto& lease :
             module.call(Request(PAGETUNE_CMD_LEASE_GET)).nests(PAGETUNE_A_LEASE))
            leases.push_back({static_cast<pagetune_lease>(
                                  enum_value(lease.text(PAGETUNE_A_LEASE_NAME), lease_names)),
                              lease.text(PAGETUNE_A_LEASE_REFUSAL),
                              static_cast<int>(lease.u32(PAGETUNE_A_LEASE_PID))});
    } catch (const Error& error) {
        if (error.code != EPERM)
            throw;
    }
    return leases;
}

bool guards_settings(const Lease& lease) {
    return lease.id != PAGETUNE_LEASE_STAT && lease.id != PAGETUNE_LEASE_COMPACT &&
           lease.id != PAGETUNE_LEASE_NOISE && lease.id != PAGETUNE_LEASE_CENSUS &&
           lease.id != PAGETUNE_LEASE_TRACE;
}

void revoke(Module& module, const Lease& lease, bool dry_run) {
    module.call(request_with(PAGETUNE_CMD_LEASE_REVOKE, {.dry_run = dry_run})
                    .text(PAGETUNE_A_NAME, enum_name(lease.id, lease_names)));
}

void release(Module& module) {
    module.call(Request(PAGETUNE_CMD_RELEASE));
}

void blame_lease_holder(Module& module, const Request& request, const Error& refusal) {
    if (refusal.code != EBUSY || !request.lease())
        return;
    for (const auto& lease : read_leases(module))
        if (lease.id == request.lease() && lease.pid != getpid())
            throw Error(Exit::failed,
                        fmt::format("{}, held by {}", lease.refusal, describe_process(lease.pid)),
                        guards_settings(lease) ? "Wait for it, or run pagetune reset --take-over."
                                               : "Wait for it, or end it.",
                        EBUSY);
}

RequestFlags report_partitions(Module& module, const IdList& cpus, RequestFlags flags) {
    const auto state = module.call(Request(PAGETUNE_CMD_STATE_GET));
    if (parse_id_list(state.text(PAGETUNE_A_STATE_PARTITION_CPUS)) == cpus)
        return flags;
    if (flags.dry_run)
        flags.partitions = cpus;
    else
        module.call(Request(PAGETUNE_CMD_ISOLATED_SET)
                        .text(PAGETUNE_A_PARTITION_CPUS, format_id_list(cpus)));
    return flags;
}

Event to_event(const Attributes& message) {
    static constexpr std::array types = {PAGETUNE_EVENT_TYPE_NAMES};
    static constexpr std::array sources = {PAGETUNE_SOURCE_NAMES};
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
