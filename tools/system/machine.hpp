// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/snapshot.hpp"
#include "system/files.hpp"
#include "system/netlink.hpp"

// Snapshots of this machine, and of saved ones.
namespace pagetune {

enum class Detail {
    pagesets,    // zones and topology
    counters,    // and all else but a live buddyinfo, whose reading takes the zone locks
    everything,  // and that too
};

// Whether saved files must include zoneinfo.
enum class Zones { required, optional };

// Pagesets come from the module where it is loaded, which takes no zone lock; else from /proc.
Snapshot read_live(Detail detail);
Snapshot read_live(Netlink& module, Detail detail);

// A folder of /proc files, a sosreport, one such file, or a snapshot.
Snapshot read_saved(const Path& path, Detail detail, std::optional<std::uint64_t> page_size,
                    Zones zones = Zones::required);

Counters read_vmstat();
std::vector<FreeArea> read_buddyinfo();

// Connects in order to change something: the module first learns which CPUs are isolated.
Netlink connect_to_change(bool dry_run);

// The same, for a command that is still of use without privilege.
Netlink connect_to_measure();

}  // namespace pagetune
