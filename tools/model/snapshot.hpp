// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/id_list.hpp"
#include "model/clearing.hpp"
#include "model/history.hpp"
#include "model/holders.hpp"

// Everything that is known about one machine at one moment.
namespace pagetune {

using Counters = std::map<std::string, std::uint64_t, std::less<>>;

// Zero follows the kernel.
struct Override {
    std::uint32_t batch = 0;
    std::uint32_t high = 0;

    explicit operator bool() const { return batch != 0 || high != 0; }
    auto operator<=>(const Override&) const = default;
};

struct Pageset {
    Id cpu = 0;
    std::uint32_t count = 0;
    std::uint32_t batch = 0;
    std::uint32_t high = 0;
    std::optional<std::uint32_t> high_min;
    std::optional<std::uint32_t> high_max;
    // Only the module knows the rest.
    Override wanted;
    Override lasting;  // what is left of `wanted` once expires_ms have passed
    std::uint32_t expires_ms = 0;
    bool bypass = false;
    // expires_ms is the later of these. Snapshots of pagetune 0.1.0 lack them.
    std::uint32_t batch_expires_ms = 0;
    std::uint32_t high_expires_ms = 0;
    bool yielding = false;  // the override is lowered while its zone is short

    bool operator==(const Pageset&) const = default;
};

// Where high tunes itself, `high` is its lower end.
struct Limits {
    std::uint32_t batch = 0;
    std::uint32_t high = 0;
    std::optional<std::uint32_t> high_max;

    bool operator==(const Limits&) const = default;
};

struct Zone {
    Id node = 0;
    std::string name;
    std::uint64_t managed_pages = 0;
    std::uint64_t free_pages = 0;
    std::uint64_t low_watermark = 0;
    std::vector<Pageset> cpus;
    // Only the module knows the next five.
    std::vector<Pageset> offline_cpus;
    std::optional<Limits> kernel;
    std::uint64_t overwrites = 0;
    bool allow_large = false;
    std::uint64_t held_pages = 0;  // free memory that a compaction keeps
    // Zero where they are not known, as in snapshots of pagetune 0.1.0.
    std::uint64_t min_watermark = 0;
    std::uint64_t high_watermark = 0;

    bool operator==(const Zone&) const = default;
};

// One line of /proc/buddyinfo or /proc/pagetypeinfo.
struct FreeArea {
    Id node = 0;
    std::string zone;
    std::vector<std::uint64_t> by_order;
    std::string type;     // only in pagetypeinfo
    bool capped = false;  // the kernel gave up counting, so there are more

    bool operator==(const FreeArea&) const = default;
};

struct Topology {
    std::map<Id, IdList> node_cpus;
    IdList possible;  // empty if not known
    IdList nohz_full;
    IdList domain_isolated;  // isolcpus, and isolated cpuset partitions
    IdList isolated;         // both of those, and what the module was told

    bool operator==(const Topology&) const = default;
};

struct Feature {
    std::string name;
    bool available = false;
    std::string reason;

    bool operator==(const Feature&) const = default;
};

inline constexpr std::array hook_names = {PAGETUNE_HOOK_NAMES};

constexpr std::string_view name_of(pagetune_hook hook) {
    return hook_names.at(hook - 1);
}

struct Hook {
    std::string name;
    bool attached = false;
    bool kept = false;

    bool operator==(const Hook&) const = default;
};

// A setting that is on or off, such as the guard. Its counts run from the loading of the module.
struct Switch {
    bool enabled = false;
    Counters counts;

    bool operator==(const Switch&) const = default;
};

// By their key in a profile.
using Switches = std::map<std::string, Switch, std::less<>>;

struct Shield {
    IdList cpus;
    bool give_way = false;

    bool operator==(const Shield&) const = default;
};

// What the kernel would come to a CPU for.
struct Pending {
    std::uint32_t batched_folios = 0;
    bool mlock_batch = false;
    bool buffer_heads = false;
    bool counters = false;
    bool drain_stuck = false;  // it has come, and its work does not get to run

    bool operator==(const Pending&) const = default;
};

// The counts run from the loading of the module, while their hook is attached.
struct CpuAudit {
    Id cpu = 0;
    std::optional<Pending> pending;  // where the feature audit is on
    Counters sent;                   // by kind of noise
    std::uint64_t sent_by_mm = 0;
    std::uint64_t gave_way = 0;
    std::uint64_t gave_up = 0;  // those of them that ended before the work had run

    bool operator==(const CpuAudit&) const = default;
};

// The hugetlb pages of one size.
struct HugePool {
    std::optional<Id> node;  // none for the whole machine's
    std::uint64_t size = 0;
    std::uint64_t total = 0;  // with the surplus ones
    std::uint64_t free = 0;
    std::uint64_t surplus = 0;
    std::optional<std::uint64_t> reserved;  // the kernel does not count them by node
    std::optional<std::uint64_t> zeroed;    // only the module knows, and tells only root

    bool operator==(const HugePool&) const = default;
};

// Of the whole machine. From pagetypeinfo, `pinned` are those of the kernel's types.
struct PinnedBlocks {
    std::uint64_t blocks = 0;
    std::uint64_t pinned = 0;
    std::optional<std::uint64_t> fewest;  // that would hold the kernel's pages; only from the map

    bool operator==(const PinnedBlocks&) const = default;
};

// The values of model/tunables.hpp, by name.
using Tunables = std::map<std::string, std::string>;

struct Snapshot {
    bool from_module = false;
    bool temporary = false;  // a trial's settings are in force
    std::string kernel_release;
    std::uint64_t page_size = 4096;
    bool page_size_assumed = false;
    std::vector<Zone> zones;
    Topology topology;

    std::vector<Feature> features;
    std::vector<FreeArea> free_areas;
    Counters vmstat;
    Counters sysctls;  // without their prefix
    std::map<Id, Counters> numa_counters;
    std::vector<FreeArea> free_types;  // only from saved files, or on request
    std::vector<Hook> hooks;
    std::optional<Hugeclear> hugeclear;  // where that feature is on
    Switches switches;                   // likewise
    Counters psi;  // microseconds that "some" tasks, or all ("full"), have waited for memory
    std::vector<Zone> partial_zones;  // from an excerpt: free pages and watermarks, but no pagesets
    std::optional<Shield> shield;     // where that feature is on
    std::vector<CpuAudit> audits;     // of the isolated CPUs
    std::vector<HugePool> pools;
    Tunables tunables;
    // These three are only from saved files, or on request.
    Memory memory;
    std::optional<PinnedBlocks> pinned;
    std::optional<History> history;

    bool operator==(const Snapshot&) const = default;
};

std::optional<std::uint64_t> find_counter(const Counters& counters, std::string_view name);
const Zone* find_zone(const Snapshot& snapshot, Id node, std::string_view name);

// Why the module said that a feature is off. Nothing if it is on, or the module was not asked.
std::optional<std::string> why_off(const Snapshot& snapshot, std::string_view feature);

// False where the module was not asked.
bool is_on(const Snapshot& snapshot, std::string_view feature);
bool is_attached(const Snapshot& snapshot, pagetune_hook hook);
// Null unless it is known and on.
const Switch* if_enabled(const Snapshot& snapshot, std::string_view key);
// The whole zones and the partial ones.
std::vector<const Zone*> all_zones(const Snapshot& snapshot);

// Those of offline CPUs too.
std::vector<Pageset> all_pagesets(const Zone& zone);

std::uint64_t cached_pages(const Zone& zone);
std::uint64_t cached_pages(const Snapshot& snapshot);
std::uint64_t free_pages(const Snapshot& snapshot);
std::uint64_t managed_pages(const Snapshot& snapshot);
IdList online_cpus(const Snapshot& snapshot);
IdList possible_cpus(const Snapshot& snapshot);
IdList bypassed_cpus(const Snapshot& snapshot);

// Whether vm.numa_stat is on. Without the sysctl, counters that never moved say no.
std::optional<bool> numa_stat_enabled(const Snapshot& snapshot);

}  // namespace pagetune
