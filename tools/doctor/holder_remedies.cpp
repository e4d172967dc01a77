// SPDX-License-Identifier: GPL-2.0-only
// What to do about whoever held the memory.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "doctor/sentences.hpp"
#include "model/cgroup_owner.hpp"

namespace pagetune {
namespace {

// The setting that bounds a well-known program, by how its name starts.
std::string_view setting_of_program(std::string_view name) {
    static const std::vector<std::pair<std::string_view, std::string_view>> settings = {
        {"java", "-Xmx"},
        {"mysqld", "innodb_buffer_pool_size, max_connections"},
        {"mariadbd", "innodb_buffer_pool_size, max_connections"},
        {"postgres", "shared_buffers, work_mem, max_connections"},
        {"postmaster", "shared_buffers, work_mem, max_connections"},
        {"mongod", "wiredTigerCacheSizeGB"},
        {"redis-server", "maxmemory"},
        {"php", "pm.max_children, memory_limit"},
        {"httpd", "MaxRequestWorkers"},
        {"apache2", "MaxRequestWorkers"},
        {"gunicorn", "--workers, --max-requests"},
        {"cc1", "make -j"},
        {"qemu-system", "the guest's memory"},
        {"qemu-kvm", "the guest's memory"}};
    const auto found = std::ranges::find_if(
        settings, [&](const auto& setting) { return name.starts_with(setting.first); });
    return found == settings.end() ? "" : found->second;
}

std::string shrink_processes(const Analysis& analysis, const ProcessGroup& group) {
    const auto& victims = analysis.report.victims;
    const auto owner = !victims.empty() && victims[0].name == group.name
                           ? owner_of(victims[0].cgroup)
                           : CgroupOwner();
    if (owner.manager == Manager::proxmox_vm)
        return fmt::format("give the VMs less in all, as with qm set {} --memory",
                           shell_word(owner.id));
    const auto setting = setting_of_program(group.name);
    const bool are_many = group.count >= 4 && group.largest[0] < analysis.culprits[0].kib / 3;
    return (are_many ? fmt::format("run fewer {} processes at a time", group.name)
                     : fmt::format("make {} use less", group.name)) +
           (setting.empty() ? "" : fmt::format(" ({})", setting));
}

std::string against_processes(const Analysis& analysis) {
    const auto& report = analysis.report;
    const auto* group = culprits_group(analysis);
    auto less = group != nullptr ? shrink_processes(analysis, *group) : "run less at a time";
    if (report.kind == ReportKind::cgroup_oom)
        return less;
    const bool spares_hog = group != nullptr && group->score_adj < 0 && !report.victims.empty() &&
                            report.victims[0].name != group->name;
    return fmt::format("{}, or add memory{}{}", less, report.dump.swap_kib == 0U ? " or swap" : "",
                       spares_hog ? "; without its oom_score_adj it would be the one to die" : "");
}

std::string against_cache(const Analysis& analysis, const Holder& holder) {
    if (!holder.name.empty())
        return "find what fills ramfs or locks files: findmnt -t ramfs,rootfs; grep VmLck "
               "/proc/*/status";
    if (is_cache_protected(analysis))
        return "lower the memory.min of the cgroups that protect it (systemd's MemoryMin=), or use "
               "memory.low";
    if (is_mostly_dirty(analysis.account))
        return fmt::format("keep less of it dirty: vm.dirty_bytes={} in /etc/sysctl.d",
                           std::max<std::uint64_t>(analysis.account.dirty_kib / 4 / 1024, 1) << 20);
    return "reclaim gave up too soon, which is the kernel's fault: try a newer one";
}

std::string against_slab(const Analysis& analysis, const Holder& holder) {
    if (holder.name.starts_with("kmalloc-"))
        return fmt::format(
            "suspect a leak in the kernel or a driver. To name it, run pagetune who --trace while "
            "it grows, or boot with slub_debug=U,{} and read alloc_traces in "
            "/sys/kernel/debug/slab",
            holder.name);
    if (holder.name.starts_with("kmemleak_"))
        return "boot with kmemleak=off: that cache is the leak detector's own";
    if (!holder.name.empty())
        return fmt::format(
            "suspect a leak in the code that uses {}: update that driver or the kernel, and watch "
            "it with slabtop -o -s c",
            holder.name);
    return analysis.account.unreclaimable_slab_kib > holder.kib / 3
               ? "suspect a leak of kernel objects, and find the cache with slabtop -o -s c"
               : "find the cache with slabtop -o -s c; reclaim cannot free objects that are in use";
}

std::string against_balloon(const Clues& clues) {
    return clues.contains(Clue::hyper_v)
               ? "raise the VM's minimum memory in Hyper-V, or turn its Dynamic Memory off"
           : clues.contains(Clue::vmware)
               ? "raise the VM's memory limit or reservation in vSphere; vmware-toolbox-cmd stat "
                 "balloon shows the balloon"
               : "on the hypervisor, raise the VM's minimum memory or turn its balloon off";
}

std::string against_unaccounted(const Analysis& analysis) {
    const auto& clues = analysis.report.clues;
    if (analysis.is_of_zones || analysis.report.kind == ReportKind::cgroup_oom)
        return "look for the kernel's share with slabtop -o -s c and ss -m";
    if (clues.contains(Clue::zfs) || clues.contains(Clue::proxmox))
        return "check the ARC with arc_summary, and bound it with zfs_arc_max in /etc/modprobe.d";
    if (clues.contains(Clue::hyper_v) || clues.contains(Clue::vmware))
        return against_balloon(clues);
    return "when it has grown again, run pagetune who; with the module, --search names a driver";
}

std::string against_pools(const Analysis& analysis) {
    const auto& pools = analysis.report.dump.pools;
    const auto idlest = std::ranges::max_element(
        pools, {}, [](const DumpedPool& pool) { return pool.free_pages * pool.page_kib; });
    if (idlest == pools.end() || idlest->free_pages == 0)
        return "reserve fewer huge pages, or add memory: other programs cannot use them";
    std::uint64_t used = 0;
    for (const auto& pool : pools)
        used += pool.page_kib == idlest->page_kib ? pool.pages - pool.free_pages : 0;
    return fmt::format(
        "unless a program is about to use them, shrink the pool: echo {} "
        ">/sys/kernel/mm/hugepages/hugepages-{}kB/nr_hugepages, and lower vm.nr_hugepages or "
        "hugepages= for the next boot",
        used, idlest->page_kib);
}

}  // namespace

std::string against_culprit(const Analysis& analysis) {
    if (analysis.culprits.empty())
        return "";
    if (is_booting(analysis.report))
        return "it ran out while booting, so give it more memory; for a kdump kernel, raise "
               "crashkernel=";
    const auto& holder = analysis.culprits[0];
    // A pool that nobody uses is the cheapest to give up, even if it is not the largest holder.
    for (const auto& each : analysis.account.holders)
        if (each.kind == HolderKind::huge_pages && !each.name.empty() && each.kib > holder.kib / 4)
            return against_pools(analysis);
    // No process should die beside that much cache.
    if (analysis.report.kind == ReportKind::oom_kill && analysis.replay.cause == Cause::below_min)
        for (const auto& each : analysis.culprits)
            if (each.kind == HolderKind::cache && each.name.empty() && each.kib > holder.kib / 2)
                return against_cache(analysis, each);
    switch (holder.kind) {
    case HolderKind::processes:
        return against_processes(analysis);
    case HolderKind::shared:
        return holder.name.empty() ? "find it with df -h -t tmpfs and ipcs -m, and bound a tmpfs "
                                     "with size=; it outlives the process that wrote it"
                                   : against_processes(analysis);
    case HolderKind::cache:
        return against_cache(analysis, holder);
    case HolderKind::slab:
        return against_slab(analysis, holder);
    case HolderKind::page_tables:
        return holder.count == 1
                   ? fmt::format("make {} map less at a time, or unmap what it is done with",
                                 holder.name)
                   : "run fewer processes, or put the memory that they share in huge pages";
    case HolderKind::stacks:
        return "find the program with ps -eo nlwp,comm --sort=-nlwp, and bound it with TasksMax=";
    case HolderKind::huge_pages:
        return against_pools(analysis);
    case HolderKind::network:
        return "find the sockets whose queues are full with ss -m";
    case HolderKind::zram:
        return "make the zram device or zswap's max_pool_percent smaller, add swap on a disk, and "
               "find who swaps with grep VmSwap /proc/*/status";
    case HolderKind::balloon:
        return against_balloon(analysis.report.clues);
    case HolderKind::gpu:
        return "find the program that holds GPU buffers with grep drm- /proc/*/fdinfo/*";
    case HolderKind::driver:
        return fmt::format("suspect a leak in {}: update it, or unload it if it is not needed",
                           holder.name);
    case HolderKind::unaccounted:
        return against_unaccounted(analysis);
    default:
        return "look for what the kernel keeps for it, such as pipes, BPF maps, open files or "
               "mounts";
    }
}

}  // namespace pagetune
