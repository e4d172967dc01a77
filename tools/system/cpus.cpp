// SPDX-License-Identifier: GPL-2.0-only
#include "system/cpus.hpp"

#include <sched.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace pagetune {
namespace {

using CpuMask = std::array<cpu_set_t, (max_id + 1) / CPU_SETSIZE>;

std::optional<IdList> original_affinity;

// An unset list reads "(null)" on some kernels.
IdList read_list(const Tree& files, const Path& path) {
    return parse_id_list(files.value(path).value_or("")).value_or(IdList());
}

// Before the root listed them, a partition's parent was always a partition.
IdList find_partitions(const Path& root, const Tree& files) {
    IdList cpus;
    for (std::vector<Path> groups = files.subfolders(root); !groups.empty();) {
        const Path group = std::move(groups.back());
        groups.pop_back();
        const auto kind = files.value(group / "cpuset.cpus.partition");
        if (kind == "isolated")
            cpus = cpus | read_list(files, group / "cpuset.cpus.effective");
        if (kind == "isolated" || kind == "root")
            std::ranges::move(files.subfolders(group), std::back_inserter(groups));
    }
    return cpus;
}

IdList get_affinity() {
    CpuMask mask{};
    IdList cpus;
    sched_getaffinity(0, sizeof(mask), mask.data());
    for (Id cpu = 0; cpu <= max_id; cpu++)
        if (CPU_ISSET_S(cpu, sizeof(mask), mask.data()))
            cpus.insert(cpu);
    return cpus;
}

// A cpuset may forbid the move, and then there is nowhere else to go.
void set_affinity(const IdList& cpus) {
    CpuMask mask{};
    for (const Id cpu : cpus)
        CPU_SET_S(cpu, sizeof(mask), mask.data());
    sched_setaffinity(0, sizeof(mask), mask.data());
}

IdList read_domain_isolated(const Path& sys, const Tree& files) {
    return read_list(files, sys / "devices/system/cpu/isolated") |
           read_partitions(sys, files).value_or(IdList());
}

IdList read_other_isolated(const Path& sys, const Tree& files) {
    return read_list(files, sys / "devices/system/cpu/nohz_full") |
           read_list(files, sys / "kernel/mm/pagetune/isolated_cpus");
}

}  // namespace

std::map<Id, Path> node_folders(const Path& sys, const Tree& files) {
    std::map<Id, Path> folders;
    for (const auto& folder : files.subfolders(sys / "devices/system/node")) {
        const auto name = folder.filename().string();
        const auto node = name.starts_with("node") ? to_number(name.substr(4)) : std::nullopt;
        if (node && *node <= max_id)
            folders[static_cast<Id>(*node)] = folder;
    }
    return folders;
}

std::optional<IdList> read_partitions(const Path& sys, const Tree& files) {
    const auto root = sys / "fs/cgroup";
    if (files.value(root / "cpuset.cpus.isolated"))
        return read_list(files, root / "cpuset.cpus.isolated");
    // Only the real root lacks cgroup.type.
    if (!files.value(root / "cgroup.controllers") || files.value(root / "cgroup.type"))
        return std::nullopt;
    return find_partitions(root, files);
}

Topology read_topology(const Path& sys, const Tree& files) {
    Topology topology{.possible = read_list(files, sys / "devices/system/cpu/possible"),
                      .nohz_full = read_list(files, sys / "devices/system/cpu/nohz_full"),
                      .domain_isolated = read_domain_isolated(sys, files)};
    topology.isolated = topology.domain_isolated | read_other_isolated(sys, files);
    for (const auto& [node, folder] : node_folders(sys, files))
        if (files.value(folder / "cpulist"))
            topology.node_cpus[node] = read_list(files, folder / "cpulist");
    return topology;
}

void move_to_housekeeping() {
    const auto isolated = read_domain_isolated("/sys", {}) | read_other_isolated("/sys", {});
    if (isolated.empty())
        return;
    original_affinity = get_affinity();
    const auto allowed = *original_affinity - isolated;
    set_affinity(allowed.empty() ? read_list({}, "/sys/devices/system/cpu/online") - isolated
                                 : allowed);
}

void run_near(const IdList& cpus) {
    static const auto allowed = get_affinity();
    const auto near = allowed - (allowed - cpus);
    set_affinity(near.empty() ? allowed : near);
}

void restore_affinity() {
    if (original_affinity)
        set_affinity(*original_affinity);
}

}  // namespace pagetune
