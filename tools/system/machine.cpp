// SPDX-License-Identifier: GPL-2.0-only
#include "system/machine.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/text.hpp"
#include "model/tunables.hpp"
#include "parse/formats.hpp"
#include "parse/proc_tables.hpp"
#include "parse/zoneinfo.hpp"
#include "system/cpus.hpp"
#include "system/huge_pool.hpp"

namespace pagetune {
namespace {

// A kernel may be built without the file.
template <typename Table>
Table read_table(const Path& file, Table (*parse)(const Place&, std::string_view)) {
    const auto text = path_exists(file) ? read_file(file) : "";
    return trim(text).empty() ? Table() : parse(file.string(), text);
}

// A node's own file has the counters of zoneinfo under other names.
void add_numa_counters(const Host& host, Snapshot& snapshot) {
    static const std::map<std::string, std::string> names = {{"interleave_hit", "numa_interleave"},
                                                             {"local_node", "numa_local"},
                                                             {"other_node", "numa_other"}};
    for (const auto& [node, folder] : node_folders(host.sys, host.files)) {
        const auto file = folder / "numastat";
        if (const auto text = host.files.value(file); text && !text->empty())
            for (const auto& [name, value] : parse_counters(file.string(), *text))
                snapshot.numa_counters[node][names.contains(name) ? names.at(name) : name] = value;
    }
}

// On many kernels, RHEL's among them, even a read of these takes pcp_batch_high_lock. Offlining
// holds that to its end, and the wait cannot be killed.
bool waits_for_offlining(std::string_view sysctl) {
    return contains(sysctl, "percpu_pagelist_");
}

bool is_offlining(const Host& host) {
    return std::ranges::any_of(
        host.files.subfolders(host.sys / "devices/system/memory"),
        [&](const Path& block) { return host.files.value(block / "state") == "going-offline"; });
}

}  // namespace

void require_readable(const Host& host, const std::string& tunable) {
    if (waits_for_offlining(tunable) && is_offlining(host))
        throw Error(Exit::failed, tunable + " cannot be read while memory is going offline",
                    "Try again when that has finished.", EBUSY);
}

void add_single_values(const Host& host, Snapshot& snapshot) {
    const auto value_of = [&host, offlining = is_offlining(host)](const Path& file) {
        return offlining && waits_for_offlining(file.filename().string()) ? std::nullopt
                                                                          : host.files.value(file);
    };
    if (const auto release = host.files.value(host.proc / "sys/kernel/osrelease"))
        snapshot.kernel_release = printable(*release);
    for (const Path path : sysctl_paths)
        if (const auto value = to_number(value_of(host.proc / "sys" / path).value_or("")))
            snapshot.sysctls[path.filename()] = *value;
    for (const auto& tunable : tunables())
        if (const auto text = value_of(file_of(tunable, host.proc, host.sys));
            text && !text->empty())
            snapshot.tunables[name_of(tunable)] = tunable_value(*text);
    add_numa_counters(host, snapshot);
    // A meminfo may have given the pool of the default size, where only the nodes' were saved.
    const auto pools = read_pools(host.sys, host.files);
    if (!pools.empty() && !pools.front().node)
        snapshot.pools.clear();
    snapshot.pools.insert(snapshot.pools.end(), pools.begin(), pools.end());
}

Snapshot read_host(const Host& host, Detail detail, Zones zones) {
    Snapshot snapshot{.page_size = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)),
                      .topology = read_topology(host.sys)};
    if (zones == Zones::required) {
        const auto file = host.proc / "zoneinfo";
        auto zoneinfo = parse_zoneinfo(file.string(), read_file(file));
        snapshot.zones = std::move(zoneinfo.zones);
        snapshot.numa_counters = std::move(zoneinfo.numa_counters);
    }
    if (detail != Detail::pagesets) {
        add_single_values(host, snapshot);
        if (!path_exists(host.sys / "devices/system/node"))
            for (auto pool : read_pools(host.sys, host.files)) {
                pool.node = 0;
                snapshot.pools.push_back(pool);
            }
        snapshot.vmstat = read_table(host.proc / "vmstat", parse_counters);
        snapshot.psi = parse_psi(read_value(host.proc / "pressure/memory").value_or(""));
    }
    if (detail == Detail::everything)
        snapshot.free_areas = read_table(host.proc / "buddyinfo", parse_buddyinfo);
    return snapshot;
}

Counters read_vmstat(const Host& host) {
    return parse_counters((host.proc / "vmstat").string(), read_file(host.proc / "vmstat"));
}

std::uint64_t pages_moved_so_far(const Host& host) {
    return find_counter(read_vmstat(host), "pgmigrate_success").value_or(0);
}

std::vector<FreeArea> read_buddyinfo(const Host& host) {
    return parse_buddyinfo((host.proc / "buddyinfo").string(), read_file(host.proc / "buddyinfo"));
}

std::vector<FreeArea> read_pagetypeinfo(const Host& host) {
    const auto file = host.proc / "pagetypeinfo";
    return parse_pagetypeinfo(file.string(), read_file(file));
}

std::uint64_t read_cache_pages(const Host& host, Id node) {
    const auto own = host.sys / "devices/system/node" / ("node" + std::to_string(node)) / "vmstat";
    const auto counters = read_table(path_exists(own) ? own : host.proc / "vmstat", parse_counters);
    return find_counter(counters, "nr_active_file").value_or(0) +
           find_counter(counters, "nr_inactive_file").value_or(0);
}

}  // namespace pagetune
