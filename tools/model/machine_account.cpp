// SPDX-License-Identifier: GPL-2.0-only
// Who held the memory of a machine, or of some of its zones, by a dump.
#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "model/report_account.hpp"

namespace pagetune {
namespace {

// One of the kernel's counters by its name, in KiB, or 0.
using FigureSource = std::function<std::uint64_t(const char*)>;

MemoryUse use_by(const FigureSource& kib) {
    // Shared memory is on the lists for anonymous pages, unless it is locked.
    const auto anonymous = kib("active_anon") + kib("inactive_anon") + kib("isolated_anon");
    const auto shared = std::min(kib("shmem"), anonymous);
    return {.anonymous = anonymous - shared,
            .shared = shared,
            .cache = kib("active_file") + kib("inactive_file") + kib("isolated_file"),
            .locked = kib("unevictable"),
            .slab = kib("slab_reclaimable") + kib("slab_unreclaimable"),
            .tables = kib("pagetables") + kib("sec_pagetables"),
            .stacks = kib("kernel_stack"),
            .zram = kib("zspages"),
            .balloon = kib("Balloon"),
            .gpu = kib("gpu_active") + kib("gpu_reclaim"),
            .lists = kib("free_pcp"),
            .free = kib("free")};
}

void settle_total(MemoryUse& use, std::uint64_t total) {
    const auto known = use.anonymous + use.shared + use.cache + use.locked + use.slab + use.tables +
                       use.stacks + use.pools + use.zram + use.balloon + use.gpu + use.lists +
                       use.free;
    use.total = std::max(total, known);
    use.unaccounted = *use.total - known;
}

// Unevictable pages are shared memory, files or anonymous, and no counter says which. The total of
// the page cache does, where it is known.
Account account_by(const MemoryUse& use, const FigureSource& kib) {
    using enum HolderKind;
    const auto on_lists = use.anonymous + use.shared + use.locked;
    const auto shmem = std::min(kib("shmem"), on_lists);
    const auto locked_files = std::min(
        {kib("pagecache") != 0 ? less_by(kib("pagecache"), kib("swap_cache") + shmem + use.cache)
                               : less_by(use.locked, kib("mlocked")),
         use.locked, on_lists - shmem});
    return {.holders = {{processes, "", on_lists - shmem - locked_files},
                        {shared, "", shmem},
                        {cache, "", use.cache},
                        {cache, unevictable_cache, locked_files},
                        {slab, "", use.slab},
                        {page_tables, "", use.tables},
                        {stacks, "", use.stacks},
                        {huge_pages, "", use.pools},
                        {zram, "", use.zram},
                        {balloon, "", use.balloon},
                        {gpu, "", use.gpu},
                        {per_cpu_lists, "", use.lists},
                        {free, "", use.free},
                        {unaccounted, "", use.unaccounted.value_or(0)}},
            .total_kib = use.total,
            .is_whole = use.unaccounted.has_value(),
            .dirty_kib = kib("dirty") + kib("writeback"),
            .unreclaimable_slab_kib = kib("slab_unreclaimable")};
}

std::uint64_t pool_kib(const MemoryDump& dump, const std::optional<IdList>& nodes,
                       std::uint64_t DumpedPool::*pages) {
    std::uint64_t sum = 0;
    for (const auto& pool : dump.pools)
        sum += !nodes || nodes->contains(pool.node) ? pool.*pages * pool.page_kib : 0;
    return sum;
}

void name_slab_caches(const MemoryReport& report, Account& account) {
    if (!report.slab_caches.empty() && kib_of(account, HolderKind::slab) == 0 && !account.is_whole)
        for (const auto& cache : report.slab_caches)
            account.holders.push_back({HolderKind::slab, cache.name, cache.kib});
    else
        for (const auto& cache : report.slab_caches)
            name_part(account, HolderKind::slab, {HolderKind::slab, cache.name, cache.kib});
}

// Nothing for the sites whose pages have a counter.
std::optional<HolderKind> kind_of_site(const AllocationSite& site) {
    const std::string_view file = site.file;
    if (contains(file, "zsmalloc"))
        return HolderKind::zram;
    if (contains(file, "balloon"))
        return HolderKind::balloon;
    if (file.starts_with("mm/") || file.starts_with("arch/") || contains(file, "include/") ||
        file == "kernel/fork.c" || contains(site.frame.function, "folio"))
        return std::nullopt;
    return file.starts_with("net/core/")      ? HolderKind::network
           : file.starts_with("drivers/gpu/") ? HolderKind::gpu
                                              : HolderKind::driver;
}

// Some balloons take their pages out of the zones, so that they count as reserved.
void estimate_balloon(const MemoryReport& report, Account& account) {
    const auto ram = machine_kib(report, "ram").value_or(0);
    const auto reserved = machine_kib(report, "reserved").value_or(0);
    const bool is_guest =
        std::ranges::any_of(report.clues, [](Clue clue) { return clue <= Clue::xen; });
    if (kib_of(account, HolderKind::balloon) != 0 || !account.is_whole)
        return;
    // The page structures and a crash kernel stay below both.
    if (is_guest && reserved > ram / 4 && reserved > 768 * 1024ULL) {
        const auto kib = reserved - ram / 32;
        account.holders.push_back({.kind = HolderKind::balloon, .kib = kib, .is_estimate = true});
        account.total_kib = account.total_kib.value_or(0) + kib;
    } else if (report.clues.contains(Clue::hv_balloon_inflated) &&
               kib_of(account, HolderKind::unaccounted) > ram / 10) {
        name_part(account, HolderKind::unaccounted,
                  {HolderKind::balloon, "hv_balloon", UINT64_MAX, 0, true});
    }
}

bool shows_every_zone(const MemoryReport& report) {
    const auto& dump = report.dump;
    if (sum_of_zones(dump, "managed") == 0)
        return false;
    const auto& last = dump.zones.back().reserve;
    return dump.pages.contains("free")
               ? sum_of_zones(dump, "free") * 5 >= machine_kib(report, "free").value_or(0) * 4
               : !last.empty() && std::ranges::max(last) == 0;
}

}  // namespace

// A site may have called kmalloc(), and then its memory is in the slab caches. So it is taken
// for unaccounted memory only if it fits there, and fits that better.
void name_allocation_sites(const std::vector<AllocationSite>& sites, Account& account) {
    for (const auto& site : sites) {
        const auto kind = kind_of_site(site);
        const auto unknown = kib_of(account, HolderKind::unaccounted);
        if (!kind || (kib_of(account, *kind) != 0 && *kind != HolderKind::driver) ||
            site.kib - site.kib / 8 > unknown ||
            (site.kib <= account.unreclaimable_slab_kib && site.kib < unknown / 2))
            continue;
        name_part(account, HolderKind::unaccounted,
                  {.kind = *kind,
                   .name = site.frame.module.empty() ? site.frame.function : site.frame.module,
                   .kib = site.kib,
                   .function = describe_frame(site.frame)});
    }
}

bool has_totals(const MemoryReport& report) {
    const auto& pages = report.dump.pages;
    return pages.contains("slab_unreclaimable") && pages.contains("free") &&
           (pages.contains("active_anon") ||
            (machine_kib(report, "active_anon") && shows_every_zone(report)));
}

MemoryUse use_of_machine(const MemoryReport& report) {
    const auto kib = [&](const char* name) { return machine_kib(report, name).value_or(0); };
    auto use = use_by(kib);
    use.pools = pool_kib(report.dump, {}, &DumpedPool::pages);
    std::uint64_t listed = 0;
    for (const auto& zone : report.dump.zones)
        listed += zone.listed_pages * report.page_kib.value_or(4);
    use.lists = std::max(use.lists, listed);

    // A balloon that counts as reserved has been taken off once already.
    const auto reserved = use.balloon != 0 && kib("reserved") >= use.balloon
                              ? kib("reserved") - use.balloon
                              : kib("reserved");
    if (has_totals(report) && kib("ram") != 0 && report.dump.pages.contains("reserved"))
        settle_total(use, less_by(kib("ram"), reserved));
    else if (kib("ram") != 0 &&
             (report.page_kib || kib("ram") > use.pools + use.zram + use.anonymous))
        use.total = less_by(kib("ram"), reserved);
    else if (shows_every_zone(report))
        use.total = sum_of_zones(report.dump, "managed");
    return use;
}

Account account_of_machine(const MemoryReport& report) {
    const auto kib = [&](const char* name) { return machine_kib(report, name).value_or(0); };
    auto account = account_by(use_of_machine(report), kib);
    const bool knows_totals = machine_kib(report, "active_anon").has_value();
    if (!knows_totals)
        std::erase_if(account.holders, [](const Holder& holder) { return holder.kib == 0; });
    name_processes(report, kib("mapped"), knows_totals, account);
    name_part(account, HolderKind::huge_pages,
              {HolderKind::huge_pages, unused_huge_pages,
               pool_kib(report.dump, {}, &DumpedPool::free_pages)});
    name_slab_caches(report, account);
    name_allocation_sites(report.sites, account);
    estimate_balloon(report, account);
    sort_holders(account);
    return account;
}

Account account_of_zones(const MemoryReport& report, const std::vector<const DumpedZone*>& zones) {
    const auto& dump = report.dump;
    IdList nodes;
    for (const auto* zone : zones)
        nodes.insert(zone->node);
    bool has_whole_nodes = true;
    bool has_all_low_zones = !report.asked.is_bound;
    for (const auto& zone : dump.zones)
        if (std::ranges::find(zones, &zone) == zones.end() && kib_of(zone, "managed") != 0) {
            has_whole_nodes &= !nodes.contains(zone.node);
            has_all_low_zones &= zone.name == "HighMem" || zone.name == "Movable";
        }
    has_all_low_zones &= !has_whole_nodes;

    const auto kib = [&](const char* name) {
        const std::string_view figure = name;
        std::uint64_t sum = 0;
        for (const auto* zone : zones)
            sum += kib_of(*zone, name);
        if (sum == 0 && has_whole_nodes)
            for (const auto& [node, figures] : dump.nodes_kib)
                sum += nodes.contains(node) ? find_counter(figures, name).value_or(0) : 0;
        // These never leave the low zones.
        if (sum == 0 && has_all_low_zones &&
            (figure.starts_with("slab") || figure == "kernel_stack"))
            sum = machine_kib(report, name).value_or(0);
        return sum;
    };
    auto use = use_by(kib);
    use.pools = has_whole_nodes ? pool_kib(dump, nodes, &DumpedPool::pages) : 0;
    if (kib("managed") != 0)
        settle_total(use, kib("managed"));
    auto account = account_by(use, kib);
    if (has_whole_nodes) {
        name_processes(report, kib("mapped"), true, account);
        name_part(account, HolderKind::huge_pages,
                  {HolderKind::huge_pages, unused_huge_pages,
                   pool_kib(dump, nodes, &DumpedPool::free_pages)});
    }
    if (has_all_low_zones)
        name_slab_caches(report, account);
    sort_holders(account);
    return account;
}

}  // namespace pagetune
