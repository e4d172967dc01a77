// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/snapshot.hpp"
#include "system/files.hpp"

// Snapshots of this machine.
namespace pagetune {

enum class Detail {
    pagesets,    // zones, topology and the module's settings
    counters,    // and all else but a live buddyinfo, whose reading takes the zone locks
    everything,  // and that too
};

// Whether zoneinfo must be read.
enum class Zones { required, optional };

// Where a machine's /proc and /sys are, or were copied to.
struct Host {
    Path proc = "/proc";
    Path sys = "/sys";
    Path state = "/run/pagetune";
    Tree files;
};

// What a running kernel tells without the module. Zones that are optional are left out.
Snapshot read_host(const Host& host, Detail detail, Zones zones);

// The release, the sysctls, the pools and the nodes' counters, which each have a file of their own.
// A sysctl is left out if reading it could wait for memory that is going offline.
void add_single_values(const Host& host, Snapshot& snapshot);
// Throws if it is left out for that reason, so that nobody takes it to be missing.
void require_readable(const Host& host, const std::string& tunable);

Counters read_vmstat(const Host& host = {});
std::uint64_t pages_moved_so_far(const Host& host);
std::vector<FreeArea> read_buddyinfo(const Host& host = {});
// It holds each zone's lock for long.
std::vector<FreeArea> read_pagetypeinfo(const Host& host = {});

// The pages of files in memory, which reclaim could free.
std::uint64_t read_cache_pages(const Host& host, Id node);

}  // namespace pagetune
