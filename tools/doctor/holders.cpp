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
    if (kib < least_kib || kib < total / 10)
        return;
    findings.push_back({"unaccounted-memory",
                        kib >= total / 5 || kib > memory.available_kib.value_or(total)
                            ? Severity::warning
                            : Severity::info,
                        fmt::format("{} is in none of the kernel's counters. {}",
                                    part_of_total(kib, total), describe_modules(memory)),
                        "pagetune who --search",
                        {{"unaccounted_bytes", kib * 1024}, {"total_bytes", total * 1024}}});
}

// For where meminfo does not say how much of the slab is reclaimable.
bool caches_files(std::string_view cache) {
    return cache == "dentry" || cache == "buffer_head" || cache == "radix_tree_node" ||
           contains(cache, "inode");
}

void check_slab(const Account& account, std::vector<Finding>& findings) {
    const auto largest = std::ranges::find(account.holders, HolderKind::slab, &Holder::kind);
    if (largest == account.holders.end())
        return;
    const auto slab = kib_of(account, HolderKind::slab);
    const auto unreclaimable = account.unreclaimable_slab_kib;
    const bool has_name = !largest->name.empty();
    const auto kib = has_name ? largest->kib : std::min(largest->kib, unreclaimable);
    const bool is_large = account.total_kib ? kib >= least_kib && kib >= *account.total_kib / 5
                                            : kib >= 8 * least_kib && kib >= slab / 2;
    if (!is_large || (unreclaimable > 0 ? unreclaimable < kib / 2 : caches_files(largest->name)))
        return;
    const auto size = account.total_kib ? part_of_total(kib, *account.total_kib) : size_text(kib);
    findings.push_back(
        {"runaway-slab",
         Severity::warning,
         has_name ? fmt::format("The slab cache {} holds {}, which is {:.0f} % of all slab. "
                                "Suspect a leak in the code that uses it.",
                                largest->name, size, 100 * ratio(kib, slab))
                  : fmt::format("Slab caches that cannot be reclaimed hold {}. /proc/slabinfo, "
                                "which only root may read, names them.",
                                size),
         has_name ? "pagetune who --trace --for 10m" : "pagetune who",
         {{"bytes", kib * 1024}, {"slab_bytes", slab * 1024}}});
}

// A pool that waits for a virtual machine is as it should be, while the rest have enough.
void check_idle_pool(const Snapshot& snapshot, std::vector<Finding>& findings) {
    const auto& memory = snapshot.memory;
    const auto total = memory.account.total_kib.value_or(0);
    const auto idle = std::ranges::find_if(memory.account.holders, [](const Holder& holder) {
        return holder.kind == HolderKind::huge_pages && holder.name == unused_huge_pages;
    });
    if (total == 0 || idle == memory.account.holders.end() || idle->kib < least_kib ||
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
