// SPDX-License-Identifier: GPL-2.0-only
// Few pages of the kernel that pin many blocks.
#include <fmt/format.h>

#include <algorithm>

#include "doctor/diagnosis.hpp"
#include "model/blocks.hpp"

namespace pagetune {
namespace {

// Below this, the kernel has no blocks to spare for the types anyway.
constexpr std::uint64_t smallest_machine_blocks = 128;

// A type says only where the kernel's pages should be. Memory in no counter may be the kernel's.
std::optional<std::uint64_t> fewest_by_counters(const Snapshot& snapshot, std::uint64_t blocks) {
    const auto& account = snapshot.memory.account;
    if (!account.is_whole || account.total_kib.value_or(0) == 0)
        return std::nullopt;
    using enum HolderKind;
    auto kib = kib_of(account.holders);
    for (const auto kind :
         {processes, shared, cache, huge_pages, zram, balloon, per_cpu_lists, free})
        kib -= kib_of(account, kind);
    return 1 + static_cast<std::uint64_t>(ratio(kib, account.total_kib.value_or(0)) *
                                          static_cast<double>(blocks));
}

std::string prevention(const Snapshot& snapshot) {
    if (if_enabled(snapshot, "pack") != nullptr)
        return "packing is on, but frees no block: turn it on from boot, with a profile";
    const auto defrag_mode = find_counter(snapshot.sysctls, "defrag_mode");
    if (defrag_mode == 0U && !is_on(snapshot, "pack"))
        return "sysctl vm.defrag_mode=1, from boot on";
    if (why_off(snapshot, "pack"))
        return "reserve huge pages at boot, or set kernelcore= to keep the kernel to a part";
    return "pagetune pack on, best from boot on";
}

}  // namespace

void check_pinned_blocks(const Snapshot& snapshot, std::vector<Finding>& findings) {
    if (!snapshot.pinned || snapshot.pinned->blocks < smallest_machine_blocks)
        return;
    const auto [blocks, pinned, counted] = *snapshot.pinned;
    const auto fewest = counted ? counted : fewest_by_counters(snapshot, blocks);
    if (fewest ? pinned < blocks / 4 || pinned / 2 < *fewest : pinned < blocks / 2)
        return;
    Counters evidence = {{"blocks", blocks}, {"pinned_blocks", pinned}};
    if (fewest)
        evidence["fewest_blocks"] = *fewest;
    findings.push_back(
        {"pinned-blocks", fewest && pinned >= blocks / 2 ? Severity::warning : Severity::info,
         fmt::format("{} {} of {} blocks{}. Compaction cannot make huge pages of those. Packing "
                     "prevents this and does not cure it: a block comes free only when its last "
                     "kernel page does, or at a reboot.",
                     counted ? "The kernel's own pages pin" : "The kernel has set aside for itself",
                     pinned, blocks,
                     fewest ? fmt::format(", though {} would hold them all", *fewest)
                            : "; only meminfo would tell how many it needs"),
         prevention(snapshot), evidence});
}

}  // namespace pagetune
