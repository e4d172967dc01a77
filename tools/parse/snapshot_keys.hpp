// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The snapshot format: each record's keys, stated once for writing and for reading.
//
// A released key never changes. A new one must be `optional`: older files lack it, and it is
// left out while it has its default value. Readers ignore keys that they do not know.
#include <concepts>

#include "model/snapshot.hpp"

namespace pagetune::snapshot_format {

constexpr std::string_view name = "pagetune-snapshot";
constexpr std::uint64_t version = 1;

enum Need { required, optional };

template <typename Type, typename Record>
concept Is = std::same_as<std::remove_const_t<Type>, Record>;

template <typename Type>
concept Scalar = std::is_integral_v<Type> || std::is_same_v<Type, std::string>;
template <typename Type>
concept Optional = requires(Type value) {
    value.has_value();
};
template <typename Type>
concept Map = requires {
    typename Type::mapped_type;
};

void for_each_key(Is<Override> auto& it, const auto& key) {
    key("batch", it.batch, required);
    key("high", it.high, required);
}

void for_each_key(Is<Pageset> auto& it, const auto& key) {
    key("cpu", it.cpu, required);
    key("count", it.count, required);
    key("batch", it.batch, required);
    key("high", it.high, required);
    key("high_min", it.high_min, required);
    key("high_max", it.high_max, required);
    key("wanted", it.wanted, required);
    key("lasting", it.lasting, required);
    key("expires_ms", it.expires_ms, required);
    key("bypass", it.bypass, required);
    key("batch_expires_ms", it.batch_expires_ms, optional);
    key("high_expires_ms", it.high_expires_ms, optional);
    key("yielding", it.yielding, optional);
}

void for_each_key(Is<Limits> auto& it, const auto& key) {
    key("batch", it.batch, required);
    key("high", it.high, required);
    key("high_max", it.high_max, required);
}

void for_each_key(Is<Zone> auto& it, const auto& key) {
    key("node", it.node, required);
    key("name", it.name, required);
    key("managed_pages", it.managed_pages, required);
    key("free_pages", it.free_pages, required);
    key("low_watermark", it.low_watermark, required);
    key("min_watermark", it.min_watermark, optional);
    key("high_watermark", it.high_watermark, optional);
    key("held_pages", it.held_pages, optional);
    key("kernel", it.kernel, required);
    key("overwrites", it.overwrites, required);
    key("allow_large", it.allow_large, required);
    key("cpus", it.cpus, required);
    key("offline_cpus", it.offline_cpus, required);
}

void for_each_key(Is<FreeArea> auto& it, const auto& key) {
    key("node", it.node, required);
    key("zone", it.zone, required);
    key("by_order", it.by_order, required);
    key("type", it.type, required);
    key("capped", it.capped, required);
}

void for_each_key(Is<Topology> auto& it, const auto& key) {
    key("node_cpus", it.node_cpus, required);
    key("possible", it.possible, required);
    key("nohz_full", it.nohz_full, required);
    key("domain_isolated", it.domain_isolated, required);
    key("isolated", it.isolated, required);
}

void for_each_key(Is<Feature> auto& it, const auto& key) {
    key("name", it.name, required);
    key("available", it.available, required);
    key("reason", it.reason, required);
}

void for_each_key(Is<Hook> auto& it, const auto& key) {
    key("name", it.name, required);
    key("attached", it.attached, required);
    key("kept", it.kept, required);
}

void for_each_key(Is<ClearPlan> auto& it, const auto& key) {
    key("method", it.method, required);
    key("extent", it.extent, required);
}

void for_each_key(Is<AutoPlans> auto& it, const auto& key) {
    key("huge", it.huge, required);
    key("gigantic", it.gigantic, required);
}

void for_each_key(Is<Hugeclear> auto& it, const auto& key) {
    key("mode", it.mode, required);
    key("plans", it.plans, required);
    key("calibrated", it.calibrated, required);
    key("clears_twice", it.clears_twice, required);
    key("has_clzero", it.has_clzero, required);
    key("cleared", it.cleared, required);
    key("skipped", it.skipped, required);
    key("left_to_kernel", it.left_to_kernel, required);
    key("spared_bytes", it.spared_bytes, optional);
    key("zeroing", it.zeroing, optional);
}

void for_each_key(Is<Shield> auto& it, const auto& key) {
    key("cpus", it.cpus, required);
    key("give_way", it.give_way, required);
}

void for_each_key(Is<Pending> auto& it, const auto& key) {
    key("batched_folios", it.batched_folios, required);
    key("mlock_batch", it.mlock_batch, required);
    key("buffer_heads", it.buffer_heads, required);
    key("counters", it.counters, required);
    key("drain_stuck", it.drain_stuck, required);
}

void for_each_key(Is<CpuAudit> auto& it, const auto& key) {
    key("cpu", it.cpu, required);
    key("pending", it.pending, required);
    key("sent", it.sent, required);
    key("sent_by_mm", it.sent_by_mm, required);
    key("gave_way", it.gave_way, required);
    key("gave_up", it.gave_up, optional);
}

void for_each_key(Is<HugePool> auto& it, const auto& key) {
    key("node", it.node, required);
    key("size", it.size, required);
    key("total", it.total, required);
    key("free", it.free, required);
    key("surplus", it.surplus, required);
    key("reserved", it.reserved, required);
    key("zeroed", it.zeroed, required);
}

void for_each_key(Is<Holder> auto& it, const auto& key) {
    key("kind", it.kind, required);
    key("name", it.name, optional);
    key("kib", it.kib, required);
    key("count", it.count, optional);
    key("estimated", it.is_estimate, optional);
    key("function", it.function, optional);
    key("module", it.module, optional);
    key("cgroup", it.cgroup, optional);
    key("aliases", it.aliases, optional);
}

void for_each_key(Is<Account> auto& it, const auto& key) {
    key("total_kib", it.total_kib, required);
    key("complete", it.is_whole, required);
    key("unreclaimable_slab_kib", it.unreclaimable_slab_kib, required);
    key("holders", it.holders, required);
}

void for_each_key(Is<CgroupUse> auto& it, const auto& key) {
    key("path", it.path, required);
    key("kib", it.kib, required);
}

void for_each_key(Is<Memory> auto& it, const auto& key) {
    key("available_kib", it.available_kib, required);
    key("dying_cgroups", it.dying_cgroups, required);
    key("modules", it.modules, required);
    key("unseen", it.unseen, required);
    key("notes", it.notes, required);
    key("account", it.account, required);
    key("cgroups", it.cgroups, required);
}

void for_each_key(Is<PinnedBlocks> auto& it, const auto& key) {
    key("blocks", it.blocks, required);
    key("pinned", it.pinned, required);
    key("fewest", it.fewest, required);
}

void for_each_key(Is<Stalls> auto& it, const auto& key) {
    key("kind", it.kind, required);
    key("count", it.count, required);
    key("total_ns", it.total_ns, required);
    key("longest_ns", it.longest_ns, required);
    key("order", it.order, optional);
    key("cgroup", it.cgroup, optional);
    key("pid", it.pid, optional);
    key("name", it.name, optional);
    key("ended_ms", it.ended_ms, optional);
}

void for_each_key(Is<Minute> auto& it, const auto& key) {
    key("number", it.number, required);
    key("start_ms", it.start_ms, required);
    key("end_ms", it.end_ms, required);
    key("log_clock_ms", it.log_clock_ms, required);
    key("huge_blocks", it.huge_blocks, optional);
    key("lock_waits", it.lock_waits, optional);
    key("lock_wait_ns", it.lock_wait_ns, optional);
    key("kills", it.kills, optional);
    key("untimed", it.untimed, optional);
    key("changes", it.changes, optional);
    key("distances", it.distances, optional);
    key("kinds", it.kinds, optional);
    key("cgroups", it.cgroups, optional);
    key("processes", it.processes, optional);
    key("longest", it.longest, optional);
}

void for_each_key(Is<StallTotals> auto& it, const auto& key) {
    key("total_ns", it.total_ns, required);
    key("histogram", it.histogram, required);
}

void for_each_key(Is<LoggedEvent> auto& it, const auto& key) {
    key("time_ms", it.time_ms, required);
    key("text", it.text, required);
}

void for_each_key(Is<History> auto& it, const auto& key) {
    key("now_ms", it.now_ms, required);
    key("has_names", it.has_names, required);
    key("lock_waits", it.lock_waits, required);
    key("lock_wait_ns", it.lock_wait_ns, required);
    key("totals", it.totals, required);
    key("events", it.events, required);
    key("minutes", it.minutes, required);
}

// Beside these, each switch has its own key, for an object of "enabled" and its counts.
void for_each_key(Is<Snapshot> auto& it, const auto& key) {
    key("from_module", it.from_module, required);
    key("temporary", it.temporary, required);
    key("kernel_release", it.kernel_release, required);
    key("page_size", it.page_size, required);
    key("page_size_assumed", it.page_size_assumed, required);
    key("topology", it.topology, required);
    key("features", it.features, required);
    key("hooks", it.hooks, required);
    key("hugeclear", it.hugeclear, required);
    key("shield", it.shield, optional);
    key("audits", it.audits, optional);
    key("pools", it.pools, optional);
    key("memory", it.memory, optional);
    key("pinned", it.pinned, optional);
    key("history", it.history, optional);
    key("tunables", it.tunables, optional);
    key("psi", it.psi, optional);
    key("sysctls", it.sysctls, required);
    key("vmstat", it.vmstat, required);
    key("numa_counters", it.numa_counters, required);
    key("free_areas", it.free_areas, required);
    key("free_types", it.free_types, required);
    key("partial_zones", it.partial_zones, optional);
    key("zones", it.zones, required);
}

}  // namespace pagetune::snapshot_format
