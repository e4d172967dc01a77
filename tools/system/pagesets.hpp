// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/settings.hpp"
#include "system/netlink.hpp"

// The module's operations on pagesets, in the model's terms.
namespace pagetune {

std::vector<Feature> read_features(Netlink& module);
bool has_feature(Netlink& module, std::string_view name);

// Each fills in the snapshot's zones: as they are, or as the change would leave them.
void read_pagesets(Netlink& module, Snapshot& snapshot);
void preview_change(Netlink& module, const Change& change, Consent consent, Snapshot& snapshot);

std::vector<SkippedZone> apply_change(Netlink& module, const Change& change, Consent consent);
void recalc(Netlink& module, Consent consent);
std::uint64_t drain(Netlink& module, const Selection& target, Consent consent);
void set_numa_stat(Netlink& module, bool enabled, Consent consent);

// Ends this socket's temporary state.
void release(Netlink& module);

// Tells the module about isolated cpuset partitions, which most kernels hide from it.
void report_partitions(Netlink& module, const IdList& cpus);

// For the operations of other features.
Request request_with(int command, Consent consent);
void put_target(Request& request, const Selection& target);

// The enumerations count from 1. A newer module may send more than we know.
std::string enum_name(std::uint32_t value, std::span<const char* const> names);

Event to_event(const Attributes& message);

}  // namespace pagetune
