// SPDX-License-Identifier: GPL-2.0-only
#include "system/machine.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <bit>

#include "base/text.hpp"
#include "base/units.hpp"
#include "parse/proc_tables.hpp"
#include "parse/profile_file.hpp"
#include "parse/snapshot_file.hpp"
#include "parse/zoneinfo.hpp"
#include "system/cpus.hpp"

namespace pagetune {
namespace {

std::optional<Path> find_file(const Host& host, const std::string& name) {
    for (const auto& spelling : {name, name + ".txt"})
        if (path_exists(host.proc / spelling))
            return host.proc / spelling;
    return std::nullopt;
}

// A copy that was made without permission is empty, and counts as missing.
template <typename Table>
Table read_table(const Host& host, const std::string& name,
                 Table (*parse)(std::string_view, std::string_view)) {
    const auto file = find_file(host, name);
    const auto text = file ? read_file(*file) : "";
    return file && !trim(text).empty() ? parse(file->string(), text) : Table();
}

void add_zoneinfo(const Path& file, std::string_view text, Snapshot& snapshot) {
    auto zoneinfo = parse_zoneinfo(file.string(), text);
    snapshot.zones = std::move(zoneinfo.zones);
    snapshot.numa_counters = std::move(zoneinfo.numa_counters);
}

// A node's own file has the counters of zoneinfo under other names.
void add_numa_counters(const Host& host, Snapshot& snapshot) {
    static const std::map<std::string, std::string> names = {{"interleave_hit", "numa_interleave"},
                                                             {"local_node", "numa_local"},
                                                             {"other_node", "numa_other"}};
    for (const auto& [node, folder] : node_folders(host.sys)) {
        const auto file = folder / "numastat";
        if (const auto text = read_value(file))
            for (const auto& [name, value] : parse_counters(file.string(), *text))
                snapshot.numa_counters[node][names.contains(name) ? names.at(name) : name] = value;
    }
}

std::string read_release(const Host& host) {
    if (const auto release = read_value(host.proc / "sys/kernel/osrelease"))
        return printable(*release);
    const auto version = read_value(host.proc / "version").value_or("");
    std::string_view words = version;
    return take_word(words) == "Linux" && take_word(words) == "version"
               ? printable(take_word(words))
               : "";
}

void add_surroundings(const Host& host, Snapshot& snapshot) {
    snapshot.kernel_release = read_release(host);
    for (const auto* name : {"min_free_kbytes", "numa_stat", "percpu_pagelist_fraction",
                             "percpu_pagelist_high_fraction", "watermark_scale_factor"})
        if (const auto value = to_number(read_value(host.proc / "sys/vm" / name).value_or("")))
            snapshot.sysctls[name] = *value;
    snapshot.vmstat = read_table(host, "vmstat", parse_counters);
    snapshot.psi = parse_psi(read_value(host.proc / "pressure/memory").value_or(""));
    add_numa_counters(host, snapshot);
}

// Never on a live machine, where reading pagetypeinfo holds the zone lock for long.
void add_free_types(std::vector<FreeArea> types, Snapshot& snapshot) {
    snapshot.free_types = std::move(types);
    if (snapshot.free_areas.empty())
        snapshot.free_areas = sum_over_types(snapshot.free_types);
}

// MemTotal is the zones' managed pages, in KiB.
void infer_page_size(const Host& host, Snapshot& snapshot) {
    const auto meminfo = read_value(host.proc / "meminfo").value_or("");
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
    const Host host = {path_exists(folder / "proc") ? folder / "proc" : folder, folder / "sys"};
    Snapshot snapshot{.page_size_assumed = true, .topology = read_topology(host.sys)};
    const auto zoneinfo = find_file(host, "zoneinfo");
    if (zoneinfo)
        add_zoneinfo(*zoneinfo, read_file(*zoneinfo), snapshot);
    if (detail != Detail::pagesets) {
        add_surroundings(host, snapshot);
        snapshot.free_areas = read_table(host, "buddyinfo", parse_buddyinfo);
        add_free_types(read_table(host, "pagetypeinfo", parse_pagetypeinfo), snapshot);
    }
    if (!zoneinfo &&
        (zones == Zones::required || (snapshot.free_areas.empty() && snapshot.vmstat.empty())))
        throw Error(Exit::usage,
                    fmt::format("{} has no zoneinfo or proc/zoneinfo", folder.string()),
                    "Save /proc/zoneinfo there, or run pagetune snapshot on that machine.");
    infer_page_size(host, snapshot);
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

Snapshot read_host(const Host& host, Detail detail, Zones zones) {
    Snapshot snapshot{.page_size = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE)),
                      .topology = read_topology(host.sys)};
    if (zones == Zones::required)
        add_zoneinfo(host.proc / "zoneinfo", read_file(host.proc / "zoneinfo"), snapshot);
    if (detail != Detail::pagesets)
        add_surroundings(host, snapshot);
    if (detail == Detail::everything)
        snapshot.free_areas = read_table(host, "buddyinfo", parse_buddyinfo);
    return snapshot;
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

Counters read_vmstat(const Host& host) {
    return parse_counters((host.proc / "vmstat").string(), read_file(host.proc / "vmstat"));
}

std::vector<FreeArea> read_buddyinfo(const Host& host) {
    return parse_buddyinfo((host.proc / "buddyinfo").string(), read_file(host.proc / "buddyinfo"));
}

std::vector<FreeArea> read_pagetypeinfo(const Host& host) {
    const auto file = host.proc / "pagetypeinfo";
    return parse_pagetypeinfo(file.string(), read_file(file));
}

Profile read_profile(const Path& file) {
    return parse_profile(file.string(), read_file(file));
}

}  // namespace pagetune
