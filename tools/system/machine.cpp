// SPDX-License-Identifier: GPL-2.0-only
#include "system/machine.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <bit>

#include "model/proc_tables.hpp"
#include "model/snapshot_file.hpp"
#include "model/text.hpp"
#include "model/units.hpp"
#include "model/zoneinfo.hpp"
#include "system/clearing.hpp"
#include "system/cpus.hpp"
#include "system/hooks.hpp"
#include "system/pagesets.hpp"

namespace pagetune {
namespace {

// Where a machine's /proc and /sys are, or were copied to.
struct Tree {
    Path proc;
    Path sys;
};

const Tree live_tree = {"/proc", "/sys"};

std::optional<Path> find_file(const Tree& tree, const std::string& name) {
    for (const auto& spelling : {name, name + ".txt"})
        if (path_exists(tree.proc / spelling))
            return tree.proc / spelling;
    return std::nullopt;
}

// A copy that was made without permission is empty, and counts as missing.
template <typename Table>
Table read_table(const Tree& tree, const std::string& name,
                 Table (*parse)(std::string_view, std::string_view)) {
    const auto file = find_file(tree, name);
    const auto text = file ? read_file(*file) : "";
    return file && !trim(text).empty() ? parse(file->string(), text) : Table();
}

void add_zoneinfo(const Path& file, std::string_view text, Snapshot& snapshot) {
    auto zoneinfo = parse_zoneinfo(file.string(), text);
    snapshot.zones = std::move(zoneinfo.zones);
    snapshot.numa_counters = std::move(zoneinfo.numa_counters);
}

// A node's own file has the counters of zoneinfo under other names.
void add_numa_counters(const Tree& tree, Snapshot& snapshot) {
    static const std::map<std::string, std::string> names = {{"interleave_hit", "numa_interleave"},
                                                             {"local_node", "numa_local"},
                                                             {"other_node", "numa_other"}};
    for (const auto& [node, folder] : node_folders(tree.sys)) {
        const auto file = folder / "numastat";
        if (const auto text = read_value(file))
            for (const auto& [name, value] : parse_counters(file.string(), *text))
                snapshot.numa_counters[node][names.contains(name) ? names.at(name) : name] = value;
    }
}

std::string read_release(const Tree& tree) {
    if (const auto release = read_value(tree.proc / "sys/kernel/osrelease"))
        return printable(*release);
    const auto version = read_value(tree.proc / "version").value_or("");
    std::string_view words = version;
    return take_word(words) == "Linux" && take_word(words) == "version"
               ? printable(take_word(words))
               : "";
}

void add_surroundings(const Tree& tree, Snapshot& snapshot) {
    snapshot.kernel_release = read_release(tree);
    for (const auto* name : {"min_free_kbytes", "numa_stat", "percpu_pagelist_fraction",
                             "percpu_pagelist_high_fraction", "watermark_scale_factor"})
        if (const auto value = to_number(read_value(tree.proc / "sys/vm" / name).value_or("")))
            snapshot.sysctls[name] = *value;
    snapshot.vmstat = read_table(tree, "vmstat", parse_counters);
    add_numa_counters(tree, snapshot);
}

// Never on a live machine, where reading pagetypeinfo holds the zone lock for long.
void add_free_types(std::vector<FreeArea> types, Snapshot& snapshot) {
    snapshot.free_types = std::move(types);
    if (snapshot.free_areas.empty())
        snapshot.free_areas = sum_over_types(snapshot.free_types);
}

Snapshot read_this_machine(Netlink* module, Detail detail) {
    Snapshot snapshot{.page_size = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)),
                      .topology = read_topology(live_tree.sys)};
    if (module != nullptr && has_feature(*module, "pagesets"))
        read_pagesets(*module, snapshot);
    else
        add_zoneinfo("/proc/zoneinfo", read_file("/proc/zoneinfo"), snapshot);
    if (detail == Detail::pagesets)
        return snapshot;
    add_surroundings(live_tree, snapshot);
    if (detail != Detail::counters)
        snapshot.free_areas = read_table(live_tree, "buddyinfo", parse_buddyinfo);
    if (module == nullptr)
        return snapshot;
    snapshot.features = read_features(*module);
    snapshot.hooks = read_hooks(*module);
    if (has_feature(*module, "hugeclear"))
        snapshot.hugeclear = read_hugeclear(*module);
    return snapshot;
}

// MemTotal is the zones' managed pages, in KiB.
void infer_page_size(const Tree& tree, Snapshot& snapshot) {
    const auto meminfo = read_value(tree.proc / "meminfo").value_or("");
    const auto start = meminfo.find("MemTotal:");
    if (start == std::string::npos || managed_pages(snapshot) == 0)
        return;
    auto words = std::string_view(meminfo).substr(start + std::string_view("MemTotal:").size());
    const auto kbytes = to_number(take_word(words)).value_or(0);
    const auto per_page = (kbytes + managed_pages(snapshot) / 2) / managed_pages(snapshot);
    if (std::has_single_bit(per_page) && per_page >= 4 && per_page <= 256) {
        snapshot.page_size = per_page * 1024;
        snapshot.page_size_assumed = false;
    }
}

Snapshot read_folder(const Path& folder, Detail detail, Zones zones) {
    const Tree tree = {path_exists(folder / "proc") ? folder / "proc" : folder, folder / "sys"};
    Snapshot snapshot{.page_size_assumed = true, .topology = read_topology(tree.sys)};
    const auto zoneinfo = find_file(tree, "zoneinfo");
    if (zoneinfo)
        add_zoneinfo(*zoneinfo, read_file(*zoneinfo), snapshot);
    if (detail != Detail::pagesets) {
        add_surroundings(tree, snapshot);
        snapshot.free_areas = read_table(tree, "buddyinfo", parse_buddyinfo);
        add_free_types(read_table(tree, "pagetypeinfo", parse_pagetypeinfo), snapshot);
    }
    if (!zoneinfo &&
        (zones == Zones::required || (snapshot.free_areas.empty() && snapshot.vmstat.empty())))
        throw Error(Exit::usage,
                    fmt::format("{} has no zoneinfo or proc/zoneinfo", folder.string()),
                    "Save /proc/zoneinfo there, or run pagetune snapshot on that machine.");
    infer_page_size(tree, snapshot);
    return snapshot;
}

Snapshot read_one_file(const Path& file, Zones zones) {
    const auto text = read_file(file);
    const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
    // A shell prompt may stand above a snapshot.
    const auto brace = trim(text).starts_with('{') ? 0 : text.find("\n{");
    if (brace == 0 || (brace != std::string::npos && has("pagetune-snapshot"))) {
        auto snapshot = parse_snapshot(file.string(), std::string_view(text).substr(brace));
        if (snapshot.zones.empty() && zones == Zones::required)
            throw Error(Exit::usage, file.string() + " has no zones", "Take the snapshot again.");
        return snapshot;
    }
    Snapshot snapshot{.page_size_assumed = true};
    if (zones == Zones::required || has("pagesets") || has("spanned"))
        add_zoneinfo(file, text, snapshot);
    else if (has("nr_free_pages"))
        snapshot.vmstat = parse_counters(file.string(), text);
    else if (has(", type"))
        add_free_types(parse_pagetypeinfo(file.string(), text), snapshot);
    else
        snapshot.free_areas = parse_buddyinfo(file.string(), text);
    return snapshot;
}

}  // namespace

Snapshot read_live(Detail detail) {
    if (!module_loaded())
        return read_this_machine(nullptr, detail);
    Netlink module;
    return read_this_machine(&module, detail);
}

Snapshot read_live(Netlink& module, Detail detail) {
    return read_this_machine(&module, detail);
}

Snapshot read_saved(const Path& path, Detail detail, std::optional<std::uint64_t> page_size,
                    Zones zones) {
    std::error_code missing;
    auto snapshot =
        is_directory(path, missing) ? read_folder(path, detail, zones) : read_one_file(path, zones);
    if (page_size && !snapshot.page_size_assumed && page_size != snapshot.page_size)
        throw Error(Exit::usage,
                    fmt::format("{} is from a machine with pages of {}", path.string(),
                                format_bytes(snapshot.page_size)),
                    "Leave out --page-size.");
    if (page_size) {
        snapshot.page_size = *page_size;
        snapshot.page_size_assumed = false;
    }
    return snapshot;
}

Counters read_vmstat() {
    return parse_counters("/proc/vmstat", read_file("/proc/vmstat"));
}

std::vector<FreeArea> read_buddyinfo() {
    return parse_buddyinfo("/proc/buddyinfo", read_file("/proc/buddyinfo"));
}

Netlink connect_to_measure() {
    try {
        return connect_to_change(false);
    } catch (const Error& error) {
        if (error.code != EPERM)
            throw;
        return {};
    }
}

Netlink connect_to_change(bool dry_run) {
    Netlink module;
    if (const auto partitions = read_partitions("/sys"); partitions && !dry_run)
        report_partitions(module, *partitions);
    return module;
}

}  // namespace pagetune
