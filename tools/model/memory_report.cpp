// SPDX-License-Identifier: GPL-2.0-only
#include "model/memory_report.hpp"

#include <algorithm>
#include <bit>

namespace pagetune {

const char* name_of(ReportKind kind) {
    constexpr std::array names = {"allocation-failure", "oom-kill", "cgroup-oom",
                                  "cma-failure",        "sysrq",    "memory-dump"};
    return names.at(static_cast<std::size_t>(kind));
}

bool is_failure(ReportKind kind) {
    return kind != ReportKind::sysrq && kind != ReportKind::memory_dump;
}

std::uint64_t kib_of(const DumpedZone& zone, std::string_view name) {
    return find_counter(zone.kib, name).value_or(0);
}

std::uint64_t sum_of_zones(const MemoryDump& dump, std::string_view name) {
    std::uint64_t sum = 0;
    for (const auto& zone : dump.zones)
        sum += kib_of(zone, name);
    return sum;
}

std::optional<std::uint64_t> find_page_kib(const MemoryDump& dump) {
    if (dump.page_kib)
        return dump.page_kib;
    for (const auto* name : {"active_anon", "inactive_anon", "inactive_file", "free"}) {
        const auto pages = find_counter(dump.pages, name).value_or(0);
        std::uint64_t of_nodes = 0;
        for (const auto& [node, figures] : dump.nodes_kib)
            of_nodes += find_counter(figures, name).value_or(0);
        const auto kib = std::max(of_nodes, sum_of_zones(dump, name));
        const auto size = pages < 100 ? 0 : (kib + pages / 2) / pages;
        if (size >= 4 && size <= 256 && std::has_single_bit(size) &&
            std::max(kib, size * pages) - std::min(kib, size * pages) <= kib / 50)
            return size;
    }
    return std::nullopt;
}

std::vector<std::pair<std::string_view, std::uint64_t>> uses_of(const MemoryDump& dump,
                                                                std::uint64_t page_kib) {
    if (!dump.pages.contains("active_anon") || !dump.pages.contains("slab_unreclaimable") ||
        !dump.pages.contains("free"))
        return {};
    const auto kib = [&](const char* name) {
        return find_counter(dump.pages, name).value_or(0) * page_kib;
    };
    auto stacks = sum_of_zones(dump, "kernel_stack");
    for (const auto& [node, figures] : dump.nodes_kib)
        stacks += find_counter(figures, "kernel_stack").value_or(0);
    std::uint64_t listed = 0;
    for (const auto& zone : dump.zones)
        listed += zone.listed_pages * page_kib;

    // Shared memory is counted among the anonymous pages, unless it is locked.
    const auto anonymous = kib("active_anon") + kib("inactive_anon") + kib("isolated_anon");
    const auto shared = std::min(kib("shmem"), anonymous);
    std::vector<std::pair<std::string_view, std::uint64_t>> uses = {
        {"anonymous", anonymous - shared},
        {"shared", shared},
        {"cache", kib("active_file") + kib("inactive_file") + kib("isolated_file")},
        {"locked", kib("unevictable")},
        {"slab", kib("slab_reclaimable") + kib("slab_unreclaimable")},
        {"page tables and stacks", kib("pagetables") + stacks},
        {"huge page pools", dump.pool_kib},
        {"per-CPU lists", std::max(kib("free_pcp"), listed)},
        {"free", kib("free")}};
    if (dump.pages.contains("ram") && dump.pages.contains("reserved")) {
        auto known = kib("reserved");
        for (const auto& use : uses)
            known += use.second;
        uses.emplace_back("unaccounted", kib("ram") - std::min(known, kib("ram")));
    }
    std::ranges::stable_sort(uses,
                             [](const auto& a, const auto& b) { return a.second > b.second; });
    return uses;
}

}  // namespace pagetune
