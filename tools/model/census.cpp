// SPDX-License-Identifier: GPL-2.0-only
#include "model/census.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace pagetune {
namespace {

bool has_any_of(std::string_view name, std::string_view parts) {
    return std::ranges::any_of(split(parts, ' '), [&](auto part) { return contains(name, part); });
}

Holder module_holder(const std::string& module) {
    const auto is_among = [&](std::string_view names) {
        return std::ranges::count(split(names, ' '), module) > 0;
    };
    return {.kind = is_among("zfs spl")                                    ? HolderKind::zfs
                    : is_among("amdgpu i915 nouveau nvidia radeon ttm xe") ? HolderKind::gpu
                                                                           : HolderKind::driver,
            .name = module,
            .module = module};
}

// A merged cache goes by the name of its first user.
bool holds_socket_buffers(const Owner& cache, const MemoryFacts& facts) {
    const auto is_network = [](const std::string& name) {
        return has_any_of(name, "skbuff TCP UDP UNIX sock_inode");
    };
    const auto aliases = facts.slab_aliases.find(cache.name);
    return is_network(cache.name) || (aliases != facts.slab_aliases.end() &&
                                      std::ranges::any_of(aliases->second, is_network));
}

std::string describe_object(const Owner& holder) {
    switch (holder.kind) {
    case PAGETUNE_OWNER_KIND_SLAB:
        return holder.name.empty() ? "a slab cache" : holder.name;
    case PAGETUNE_OWNER_KIND_VMALLOC:
        return "the vmalloc memory of " + holder.name;
    case PAGETUNE_OWNER_KIND_PER_CPU_DATA:
        return "per-CPU data";
    case PAGETUNE_OWNER_KIND_KERNEL_DATA:
        return holder.name.empty() ? "the kernel's data" : "the variable " + holder.name;
    default:
        return "";
    }
}

Holder holder_found(const Census& census, const Owner& finding, const MemoryFacts& facts) {
    const auto by_id = [&](std::uint32_t id) {
        const auto found = census.owners.find(id);
        return found == census.owners.end() ? Owner() : found->second;
    };
    const auto holder = by_id(finding.holder);
    const auto cgroup = by_id(finding.searched).cgroup;
    const auto module = holder.module.empty() ? by_id(finding.points_at).module : holder.module;
    if (finding.is_leaked)
        return {HolderKind::unaccounted, probably_leaked};
    if (holder.kind == PAGETUNE_OWNER_KIND_PIPE)
        return {.kind = HolderKind::pipes, .name = cgroup, .cgroup = cgroup};
    if (holder.kind == PAGETUNE_OWNER_KIND_SLAB && holds_socket_buffers(holder, facts))
        return {.kind = HolderKind::network, .name = socket_buffers, .cgroup = cgroup};
    if (!module.empty())
        return module_holder(module);
    const auto object = describe_object(holder);
    return object.empty()
               ? Holder{HolderKind::unaccounted}
               : Holder{.kind = HolderKind::kernel, .name = "held by " + object, .cgroup = cgroup};
}

Holder holder_counted(const Owner& owner) {
    using enum HolderKind;
    static const std::map<pagetune_owner_kind, Holder> plain = {
        {PAGETUNE_OWNER_KIND_FREE, {free}},
        {PAGETUNE_OWNER_KIND_PER_CPU_LIST, {per_cpu_lists}},
        {PAGETUNE_OWNER_KIND_ANONYMOUS, {processes}},
        {PAGETUNE_OWNER_KIND_SHARED, {shared}},
        {PAGETUNE_OWNER_KIND_CACHE, {cache}},
        {PAGETUNE_OWNER_KIND_HUGETLB, {huge_pages}},
        {PAGETUNE_OWNER_KIND_ZSMALLOC, {zram}},
        {PAGETUNE_OWNER_KIND_BALLOON, {balloon}},
        {PAGETUNE_OWNER_KIND_POISONED, {kernel, poisoned_pages}},
        {PAGETUNE_OWNER_KIND_PAGE_TABLE, {page_tables}},
        {PAGETUNE_OWNER_KIND_MEMMAP, {kernel, added_memmap}},
        {PAGETUNE_OWNER_KIND_MODULE, {kernel, "code and data of modules"}},
        {PAGETUNE_OWNER_KIND_STALE_VMALLOC, {vmalloc}}};
    if (const auto found = plain.find(owner.kind); found != plain.end())
        return found->second;
    if (owner.kind == PAGETUNE_OWNER_KIND_SLAB)
        return {slab, owner.name};
    if (owner.kind == PAGETUNE_OWNER_KIND_VMALLOC)
        return vmalloc_holder({owner.name, owner.module});
    if (owner.kind == PAGETUNE_OWNER_KIND_PAGE_POOL)
        return {.kind = network,
                .name = owner.name.empty() ? "page pool" : "page pool of " + owner.name,
                .module = owner.module};
    return owner.cgroup.empty()
               ? Holder{unaccounted}
               : Holder{.kind = kernel, .name = "charged pages", .cgroup = owner.cgroup};
}

bool was_searched(const Owner& owner) {
    return owner.kind >= PAGETUNE_OWNER_KIND_STALE_VMALLOC &&
           owner.kind <= PAGETUNE_OWNER_KIND_NAMELESS;
}

// The module's own frame, where there is one, says more than the helper that it called.
Frame frame_to_blame(const TracedSite& site) {
    if (!site.module.empty())
        return {site.functions.empty() ? "" : site.functions.back(), site.module};
    // A bulk allocation has only its caller.
    std::vector<Frame> stack = {{"alloc_pages"}};
    for (const auto& function : site.functions)
        if (!has_any_of(function, "traceiter_ rethook kretprobe"))
            stack.push_back({function});
    const auto caller = find_caller(stack);
    return caller ? caller->frame : site.functions.empty() ? Frame() : stack.back();
}

}  // namespace

Counters pages_by_kind(const Census& census) {
    constexpr std::array names = {PAGETUNE_OWNER_KIND_NAMES};
    Counters pages;
    for (const auto& [id, owner] : census.owners)
        if (owner.kind <= PAGETUNE_OWNER_KIND_NAMELESS)
            pages[names.at(owner.kind - 1)] += owner.pages;
    return pages;
}

Holder vmalloc_holder(const Frame& caller) {
    if (caller.module.empty() &&
        has_any_of(
            caller.function,
            "copy_process dup_task_struct alloc_thread_stack kernel_clone _do_fork fork_idle"))
        return {HolderKind::stacks};
    if (caller.function == "pcpu_get_vm_areas")
        return {HolderKind::kernel, per_cpu_data};
    return {.kind = HolderKind::vmalloc, .name = caller.function, .module = caller.module};
}

std::vector<Holder> holders_in(const Census& census, const MemoryFacts& facts,
                               std::uint64_t page_kib) {
    std::vector<Holder> holders;
    std::vector<Holder> found;
    std::uint64_t searched_kib = 0;
    for (const auto& [id, owner] : census.owners) {
        const auto kib = owner.pages * page_kib;
        if (owner.kind == PAGETUNE_OWNER_KIND_HELD)
            found.emplace_back(holder_found(census, owner, facts)).kib = kib;
        else if (census.search && was_searched(owner))
            searched_kib += kib;
        else if (owner.kind != PAGETUNE_OWNER_KIND_RESERVED)
            holders.emplace_back(holder_counted(owner)).kib = kib;
    }
    const bool is_sample = census.search && census.search->period > 1;
    if (is_sample)
        scale_to(found, searched_kib);
    for (auto& holder : found)
        holders.emplace_back(std::move(holder)).is_estimate = is_sample;
    return merged(std::move(holders));
}

std::vector<Allocator> allocators_in(const Census& census) {
    std::map<std::array<std::string, 3>, Allocator> by_name;
    for (const auto& site : census.sites) {
        const auto frame = frame_to_blame(site);
        auto& allocator = by_name[{frame.function, frame.module, site.process}];
        allocator = {frame, site.process, allocator.samples + site.samples,
                     allocator.nameless + site.nameless};
    }
    std::vector<Allocator> allocators;
    allocators.reserve(by_name.size());
    for (auto& [name, allocator] : by_name)
        allocators.push_back(std::move(allocator));
    std::ranges::stable_sort(allocators, std::greater(), &Allocator::samples);
    return allocators;
}

Holder holder_for(const Allocator& allocator) {
    const auto& [function, module, is_guess] = allocator.frame;
    if (!module.empty())
        return module_holder(module);
    if (contains(function, "pipe_write"))
        return {HolderKind::pipes};
    if (function.starts_with("sk_") || has_any_of(function, "skb sock_ tcp_ udp_ unix_"))
        return {HolderKind::network, socket_buffers};
    return function.empty() ? Holder{HolderKind::unaccounted}
                            : Holder{HolderKind::kernel, "allocated by " + function};
}

double margin_of(std::uint64_t samples) {
    return 2 * std::sqrt(static_cast<double>(samples));
}

}  // namespace pagetune
