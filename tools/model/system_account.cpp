// SPDX-License-Identifier: GPL-2.0-only
// The census, or else meminfo, divides memory by kind. All other facts only name parts of that.
#include "model/system_account.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/report_account.hpp"

namespace pagetune {
namespace {

// Smaller ones go without a name, so that a snapshot stays small.
constexpr std::size_t max_names_of_a_kind = 200;

struct Sources {
    const Snapshot& machine;
    const MemoryFacts& facts;
    std::uint64_t page_kib = 0;
};

std::uint64_t field(const Sources& from, const char* name) {
    return find_counter(from.facts.meminfo, name).value_or(0);
}

std::uint64_t vmstat_kib(const Sources& from, const char* name) {
    return std::min(find_counter(from.machine.vmstat, name).value_or(0), std::uint64_t{1} << 40) *
           from.page_kib;
}

std::uint64_t slab_kib(const Sources& from) {
    return std::max(field(from, "Slab"), field(from, "SReclaimable") + field(from, "SUnreclaim"));
}

// A reserved page is as good as used. The nodes' pools do not tell of those.
std::uint64_t pools_kib(const Sources& from, bool only_unused) {
    std::uint64_t kib = 0;
    for (const auto& pool : from.machine.pools)
        if (!pool.node)
            kib += (only_unused ? less_by(pool.free, pool.reserved.value_or(0)) : pool.total) *
                   (pool.size / 1024);
    return kib;
}

std::vector<const char*> missing_fields(const MemoryFacts& facts) {
    std::vector<const char*> missing;
    for (const auto* name :
         {"MemTotal", "MemFree", "Cached", "AnonPages", "Slab", "PageTables", "VmallocUsed"})
        if (!facts.meminfo.contains(name))
            missing.push_back(name);
    if (facts.meminfo.contains("HugePages_Total") && !facts.meminfo.contains("Hugepagesize"))
        missing.push_back("Hugepagesize");
    return missing;
}

std::vector<Holder> holders_in_meminfo(const Sources& from) {
    using enum HolderKind;
    const auto kib = [&](const char* name) { return field(from, name); };
    const auto files = kib("Buffers") + kib("Cached");
    // AnonPages lacks what is only in the swap cache.
    const auto on_lru = kib("Active(anon)") + kib("Inactive(anon)") + kib("Active(file)") +
                        kib("Inactive(file)") + kib("Unevictable");
    // While VmallocChunk was kept up, VmallocUsed counted addresses, and those of ioremap too.
    const auto in_vmalloc = kib("VmallocChunk") == 0 ? kib("VmallocUsed") : 0;
    // With CONFIG_VMAP_STACK, the stacks are part of that.
    const auto in_stacks = kib("KernelStack") + kib("ShadowCallStack");
    return {{free, "", kib("MemFree")},
            {per_cpu_lists, "", cached_pages(from.machine) * from.page_kib},
            {processes, "", std::max(kib("AnonPages"), files == 0 ? 0 : less_by(on_lru, files))},
            {shared, "", kib("Shmem")},
            {cache, "", less_by(files, kib("Shmem"))},
            {slab, "", slab_kib(from)},
            {vmalloc, "", in_vmalloc >= in_stacks ? in_vmalloc - in_stacks : in_vmalloc},
            {stacks, "", in_stacks},
            {page_tables, "", kib("PageTables") + kib("SecPageTables")},
            {huge_pages, "", std::max(kib("Hugetlb"), pools_kib(from, false))},
            {zram, "", std::max(vmstat_kib(from, "nr_zspages"), kib("Zswap"))},
            {gpu, "", kib("GPUActive") + kib("GPUReclaim")},
            {kernel, per_cpu_data, kib("Percpu")},
            {kernel, poisoned_pages, kib("HardwareCorrupted")},
            {kernel, "reclaimable pools of drivers",
             kib("SReclaimable") == 0 ? 0 : less_by(kib("KReclaimable"), kib("SReclaimable"))}};
}

void note_balloon(std::uint64_t kib, Memory& memory) {
    if (kib >= 16 * 1024ULL)
        memory.notes.push_back(
            fmt::format("The hypervisor's balloon has taken another {} out of MemTotal.",
                        format_bytes(kib * 1024)));
}

// Figures from different moments can add up to a little more. So can a balloon, by all its size.
// Returns false if they are far apart.
bool settle(std::uint64_t total, Memory& memory) {
    auto& holders = memory.account.holders;
    holders.push_back({HolderKind::unaccounted, "", less_by(total, kib_of(holders))});
    holders = merged(std::move(holders));
    const auto shrink = [&](Holder& holder) {
        const auto kib = std::min(less_by(kib_of(holders), total), holder.kib);
        holder.kib -= kib;
        return kib;
    };
    for (auto& holder : holders)
        if (holder.kind == HolderKind::balloon)
            note_balloon(shrink(holder), memory);
    const auto excess = less_by(kib_of(holders), total);
    if (excess > total / 20)
        memory.notes.push_back(
            fmt::format("The counters add up to {} more than MemTotal, which was taken off the "
                        "largest. They may be from different moments, or from a container.",
                        format_bytes(excess * 1024)));
    std::stable_partition(holders.begin(), holders.end(),
                          [](const Holder& holder) { return holder.kind != HolderKind::free; });
    std::ranges::for_each(holders, shrink);
    return excess <= total / 20;
}

void name_parts(Account& account, HolderKind kind, std::vector<Holder> parts) {
    parts = merged(std::move(parts));
    const auto rest = std::ranges::find_if(account.holders, [&](const Holder& holder) {
        return holder.kind == kind && holder.name.empty();
    });
    const auto whole = rest == account.holders.end() ? 0 : rest->kib;
    // A lone slabinfo is all that is known of its kind.
    if (whole == 0 && !account.is_whole) {
        std::ranges::move(parts, std::back_inserter(account.holders));
        return;
    }
    const auto sum = kib_of(parts);
    if (sum > whole)
        scale_to(parts, whole);
    for (auto& part : parts) {
        part.is_estimate |= sum - sum / 20 > whole;
        name_part(account, kind, std::move(part));
    }
}

// sysvipc/shm does not say which segments are of huge pages, but those do not fit into Shmem.
HolderKind kind_of_part(const Sources& from, const Holder& part) {
    return part.name.starts_with(system_v_segment) && part.kib > field(from, "Shmem") &&
                   part.kib <= pools_kib(from, false)
               ? HolderKind::huge_pages
               : part.kind;
}

void name_all_parts(const Sources& from, bool has_census, Account& account) {
    std::map<HolderKind, std::vector<Holder>> by_kind;
    for (auto part : from.facts.parts) {
        part.kind = kind_of_part(from, part);
        by_kind[part.kind].push_back(std::move(part));
    }
    for (const auto& part : from.facts.parts_in_pages)
        by_kind[part.kind].emplace_back(part).kib *= from.page_kib;
    by_kind[HolderKind::huge_pages].push_back(
        {HolderKind::huge_pages, unused_huge_pages, pools_kib(from, true)});
    by_kind[HolderKind::zram].push_back({HolderKind::zram, "zswap", field(from, "Zswap")});
    // The census names these itself, and leaves the slab caches unnamed only all at once.
    if (has_census) {
        by_kind.erase(HolderKind::vmalloc);
        if (std::ranges::any_of(account.holders, [](const Holder& holder) {
                return holder.kind == HolderKind::slab && !holder.name.empty();
            }))
            by_kind.erase(HolderKind::slab);
    }
    for (auto& [kind, parts] : by_kind) {
        // VmallocUsed read 0 from Linux 4.4 to 5.2.
        if (kind == HolderKind::vmalloc && account.is_whole && kib_of(account, kind) == 0)
            for (auto& part : parts)
                name_part(account, HolderKind::unaccounted, std::move(part));
        else
            name_parts(account, kind, std::move(parts));
    }
}

// Takes from the unaccounted memory what the holder has beyond all that it is known to have.
void name_at_least(Account& account, Holder part) {
    for (const auto& holder : account.holders)
        if (holder.kind == part.kind && !holder.name.starts_with("page pool") &&
            (holder.name == part.name ||
             (part.kind != HolderKind::driver && part.kind != HolderKind::kernel)))
            part.kib = less_by(part.kib, holder.kib);
    for (const std::string from : {probably_leaked, ""}) {
        const auto rest = std::ranges::find_if(account.holders, [&](const Holder& holder) {
            return holder.kind == HolderKind::unaccounted && holder.name == from;
        });
        if (rest == account.holders.end())
            continue;
        auto taken = part;
        taken.kib = std::min(part.kib, rest->kib);
        rest->kib -= taken.kib;
        part.kib -= taken.kib;
        account.holders.push_back(std::move(taken));
    }
}

// A search has told more than a trace can, except of pages that nothing points at.
void name_traced(const Sources& from, const Census& census, Account& account) {
    std::vector<Holder> traced;
    for (const auto& allocator : allocators_in(census)) {
        auto holder = holder_for(allocator);
        holder.kib = allocator.nameless * PAGETUNE_TRACE_PERIOD * from.page_kib;
        holder.is_estimate = true;
        if (holder.kind != HolderKind::unaccounted && (!census.search || !holder.module.empty()))
            traced.push_back(std::move(holder));
    }
    for (auto& holder : merged(std::move(traced)))
        name_at_least(account, std::move(holder));
}

// Some balloons take their pages out of MemTotal. The direct map still covers those.
void name_balloon(const Sources& from, Memory& memory) {
    const auto kib = std::max(
        {field(from, "Balloon"), from.facts.balloon_pages * from.page_kib,
         less_by(vmstat_kib(from, "balloon_inflate"), vmstat_kib(from, "balloon_deflate"))});
    const auto mapped = field(from, "DirectMap4k") + field(from, "DirectMap2M") +
                        field(from, "DirectMap4M") + field(from, "DirectMap1G");
    if (mapped >= field(from, "MemTotal") + kib ||
        kib - kib / 8 > kib_of(memory.account, HolderKind::unaccounted))
        note_balloon(kib, memory);
    else
        name_part(memory.account, HolderKind::unaccounted, {HolderKind::balloon, "", kib});
}

void name_uncounted(const Sources& from, Account& account) {
    for (const auto& holder : from.facts.uncounted)
        name_at_least(account, holder);
    name_at_least(account, {HolderKind::network, socket_buffers,
                            from.facts.socket_pages * from.page_kib, 0, true});
    name_allocation_sites(from.facts.sites, account);
}

void tidy(const MemoryFacts& facts, Account& account) {
    std::map<HolderKind, std::size_t> names;
    account.holders = merged(std::move(account.holders));
    for (auto& holder : account.holders)
        if (!holder.name.empty() && ++names[holder.kind] > max_names_of_a_kind)
            holder = {holder.kind, "", holder.kib};
        else if (holder.kind == HolderKind::slab && facts.slab_aliases.contains(holder.name))
            holder.aliases = facts.slab_aliases.at(holder.name);
    account.holders = merged(std::move(account.holders));
    sort_holders(account);
}

void note_gaps(const Sources& from, bool has_census, Memory& memory) {
    const auto missing = missing_fields(from.facts);
    auto& notes = memory.notes;
    if (from.facts.meminfo.empty())
        notes.emplace_back("Without /proc/meminfo, this is only a part of the memory.");
    else if (!missing.empty())
        notes.push_back(fmt::format("meminfo lacks {}, so this is only a part of the memory.",
                                    fmt::join(missing, ", ")));
    if (from.machine.page_size_assumed && !from.facts.parts_in_pages.empty())
        notes.push_back(fmt::format("Pages of {} are assumed; --page-size says otherwise.",
                                    format_bytes(from.machine.page_size)));
    if (!missing.empty() || has_census)
        return;
    const auto& pools = from.machine.pools;
    if (from.machine.zones.empty())
        memory.unseen.emplace_back("the per-CPU lists");
    // Before Linux 4.16, meminfo tells only of the default size. The nodes' pools are from sysfs.
    if (!from.facts.meminfo.contains("Hugetlb") &&
        std::ranges::none_of(pools, [](const HugePool& pool) { return pool.node.has_value(); }))
        memory.unseen.emplace_back(pools.empty() ? "huge pages" : "huge pages of other sizes");
    if (from.machine.vmstat.empty())
        memory.unseen.emplace_back("zram");
    if (!memory.unseen.empty())
        notes.push_back(fmt::format("The files do not show these, so they are unaccounted: {}.",
                                    fmt::join(memory.unseen, ", ")));
}

}  // namespace

Memory account_for(const Snapshot& machine, const MemoryFacts& facts, const Census* census) {
    if (facts.meminfo.empty() && facts.parts.empty() && facts.parts_in_pages.empty())
        return {};
    const Sources from{machine, facts, machine.page_size / 1024};
    Memory memory{
        .account = {.holders = census != nullptr ? holders_in(*census, facts, from.page_kib)
                                                 : holders_in_meminfo(from),
                    .total_kib = find_counter(facts.meminfo, "MemTotal"),
                    .is_whole = missing_fields(facts).empty(),
                    .unreclaimable_slab_kib = field(from, "SUnreclaim")},
        .available_kib = find_counter(facts.meminfo, "MemAvailable"),
        .cgroups = facts.cgroups,
        .dying_cgroups = facts.dying_cgroups,
        .modules = facts.modules};
    auto& account = memory.account;
    const bool agrees = account.is_whole && settle(field(from, "MemTotal"), memory);
    name_all_parts(from, census != nullptr, account);
    if (!account.is_whole)
        account.holders.push_back(
            {HolderKind::slab, "", less_by(facts.slab_kib, kib_of(account, HolderKind::slab))});
    if (census != nullptr)
        name_traced(from, *census, account);
    else if (account.is_whole)
        name_balloon(from, memory);
    if (census == nullptr || !census->search)
        name_uncounted(from, account);
    // meminfo counts kmalloc()'s large allocations as slab, though they have no mark.
    if (census != nullptr && !census->search && census->traced_ns == 0)
        name_part(account, HolderKind::unaccounted,
                  {HolderKind::slab, "large kmalloc",
                   less_by(slab_kib(from), kib_of(account, HolderKind::slab))});
    tidy(facts, account);
    account.is_whole = agrees;
    if (account.holders.empty())
        return {};
    note_gaps(from, census != nullptr, memory);
    memory.notes.insert(memory.notes.end(), facts.notes.begin(), facts.notes.end());
    return memory;
}

}  // namespace pagetune
