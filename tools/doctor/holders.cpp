// SPDX-License-Identifier: GPL-2.0-only
// Memory that is held where nobody would look for it.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "doctor/diagnosis.hpp"
#include "doctor/sentences.hpp"

namespace pagetune {
namespace {

constexpr std::uint64_t least_kib = 128 * 1024ULL;

std::string part_of_total(std::uint64_t kib, std::uint64_t total) {
    return fmt::format("{} of {} ({:.0f} %)", size_text(kib), size_text(total),
                       100 * ratio(kib, total));
}

std::string describe_modules(const Memory& memory) {
    std::vector<std::string> suspects;
    for (const auto& module : memory.modules)
        if (module != "zfs" || kib_of(memory.account, HolderKind::zfs) == 0)
            suspects.push_back(fmt::format("{} ({} is loaded)",
                                           module == "zfs" ? "ZFS's ARC"
                                           : contains(module, "balloon")
                                               ? "the hypervisor's balloon"
                                               : "the GPU's driver",
                                           module));
    return suspects.empty() ? "It may be a driver, a balloon, ZFS's ARC, a GPU or pipes."
                            : "It may be " + join_with(suspects, "or") + ".";
}

void check_unaccounted(const Memory& memory, std::vector<Finding>& findings) {
    const auto total = memory.account.total_kib.value_or(0);
    const auto kib = kib_of(memory.account, HolderKind::unaccounted);
    if (!memory.account.is_whole || kib < least_kib || kib < total / 10)
        return;
    findings.push_back(
        {"unaccounted-memory",
         kib >= total / 5 || kib > memory.available_kib.value_or(total) ? Severity::warning
                                                                        : Severity::info,
         fmt::format("{} is in none of the kernel's counters{}. {}", part_of_total(kib, total),
                     memory.unseen.empty()
                         ? ""
                         : " that were saved, which leave out " + join_with(memory.unseen, "and"),
                     describe_modules(memory)),
         "pagetune who --search",
         {{"unaccounted_bytes", kib * 1024}, {"total_bytes", total * 1024}}});
}

// These do not count as reclaimable, but shrink with the ARC.
bool is_of_zfs(std::string_view cache) {
    return cache.starts_with("zio_") || cache.starts_with("zfs_") || cache.starts_with("arc_buf") ||
           cache.starts_with("dmu_buf") || cache == "dnode_t" || cache == "abd_t";
}

bool caches_files(std::string_view cache) {
    return cache == "dentry" || cache == "buffer_head" || cache == "radix_tree_node" ||
           contains(cache, "inode") || is_of_zfs(cache);
}

void check_slab(const Account& account, std::vector<Finding>& findings) {
    const auto slab = kib_of(account, HolderKind::slab);
    auto unreclaimable = account.unreclaimable_slab_kib;
    Holder largest;
    for (const auto& holder : account.holders) {
        if (holder.kind != HolderKind::slab || holder.name.empty())
            continue;
        unreclaimable = less_by(unreclaimable, is_of_zfs(holder.name) ? holder.kib : 0);
        if (!caches_files(holder.name) && holder.kib > largest.kib)
            largest = holder;
    }
    const auto least = account.total_kib ? std::max(least_kib, *account.total_kib / 5)
                                         : std::max(8 * least_kib, slab / 2);
    const bool stands_out = largest.kib >= least && (account.unreclaimable_slab_kib == 0 ||
                                                     unreclaimable >= largest.kib / 2);
    const auto kib = stands_out ? largest.kib : unreclaimable;
    if (kib < least)
        return;
    const auto size = account.total_kib ? part_of_total(kib, *account.total_kib) : size_text(kib);
    // One row of slabinfo says nothing of the rest.
    const bool is_alone = !account.total_kib && kib == slab;
    auto message = fmt::format(
        "Slab caches that cannot be reclaimed hold {}. {}", size,
        largest.name.empty()
            ? "/proc/slabinfo, which only root may read, names them."
            : fmt::format("The largest is {}, with {}.", largest.name, size_text(largest.kib)));
    if (stands_out)
        message = fmt::format(
            "The slab cache {} holds {}{}. Suspect a leak in the code that uses it.", largest.name,
            size,
            is_alone ? "" : fmt::format(", which is {:.0f} % of all slab", 100 * ratio(kib, slab)));
    findings.push_back({"runaway-slab",
                        is_alone ? Severity::info : Severity::warning,
                        message,
                        largest.name.empty() ? "pagetune who" : "pagetune who --trace --for 10m",
                        {{"bytes", kib * 1024}, {"slab_bytes", slab * 1024}}});
}

// A pool that waits for a virtual machine is as it should be, while the rest have enough.
void check_idle_pool(const Snapshot& snapshot, std::vector<Finding>& findings) {
    const auto& memory = snapshot.memory;
    const auto total = memory.account.total_kib.value_or(0);
    const auto idle = std::ranges::find_if(memory.account.holders, [](const Holder& holder) {
        return holder.kind == HolderKind::huge_pages && holder.name == unused_huge_pages;
    });
    if (!memory.account.is_whole || idle == memory.account.holders.end() || idle->kib < least_kib ||
        idle->kib < total / 10)
        return;
    findings.push_back(
        {"idle-pool",
         memory.available_kib.value_or(total) < total / 10 ? Severity::warning : Severity::info,
         fmt::format("{} is in huge pages that nobody uses or has reserved, and that other "
                     "programs cannot have. Unless one is about to use them, shrink the pool.",
                     part_of_total(idle->kib, total)),
         "pagetune pool",
         {{"unused_bytes", idle->kib * 1024}, {"total_bytes", total * 1024}}});
}

void check_dying_cgroups(const Memory& memory, std::vector<Finding>& findings) {
    const auto dying = memory.dying_cgroups.value_or(0);
    if (dying >= 1000)
        findings.push_back(
            {"dying-cgroups",
             dying >= 10000 ? Severity::warning : Severity::info,
             fmt::format("{} cgroups have been removed, but pages that were charged to them keep "
                         "them in memory, with their data for every CPU. Dropping the page cache "
                         "frees those that only it holds.",
                         dying),
             "echo 3 >/proc/sys/vm/drop_caches",
             {{"dying_cgroups", dying}}});
}

}  // namespace

void check_holders(const Snapshot& snapshot, std::vector<Finding>& findings) {
    check_unaccounted(snapshot.memory, findings);
    check_slab(snapshot.memory.account, findings);
    check_idle_pool(snapshot, findings);
    check_dying_cgroups(snapshot.memory, findings);
}

}  // namespace pagetune
