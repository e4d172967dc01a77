// SPDX-License-Identifier: GPL-2.0-only
#include "model/pinning.hpp"

#include <algorithm>
#include <bit>

#include "model/census.hpp"
#include "model/cgroup_owner.hpp"

namespace pagetune {
namespace {

// Every set of the first so many owners is tried.
constexpr std::size_t owners_tried = 16;
constexpr int max_set = 6;

std::string pinner_name(const Owner& owner) {
    const auto of = owner.cgroup.empty() ? "" : " of " + owner_of(owner.cgroup).name;
    switch (owner.kind) {
    case PAGETUNE_OWNER_KIND_SLAB:
        return owner.name.empty() ? "slab" : "slab " + owner.name;
    case PAGETUNE_OWNER_KIND_PAGE_TABLE:
        return "page tables" + of;
    case PAGETUNE_OWNER_KIND_VMALLOC:
        return vmalloc_holder({owner.name, owner.module}).kind == HolderKind::stacks
                   ? "kernel stacks"
                   : "vmalloc by " + describe_frame({owner.name, owner.module});
    case PAGETUNE_OWNER_KIND_STALE_VMALLOC:
        return "vmalloc";
    case PAGETUNE_OWNER_KIND_MEMMAP:
        return added_memmap;
    case PAGETUNE_OWNER_KIND_MODULE:
        return "modules";
    case PAGETUNE_OWNER_KIND_PAGE_POOL:
        return owner.name.empty() ? "page pool" : "page pool of " + owner.name;
    default:
        return of.empty() ? nameless_pages : "kernel pages" + of;
    }
}

bool is_pinned_by_kernel(const std::vector<ZoneBlocks>& map, std::uint64_t pfn) {
    return std::ranges::any_of(map, [&](const ZoneBlocks& zone) {
        const auto index = (pfn - zone.first_pfn) >> zone.order;
        return index < zone.blocks.size() && (zone.blocks[index].kind == BlockKind::kernel ||
                                              zone.blocks[index].kind == BlockKind::slab);
    });
}

// `freed` starts with the blocks that have exactly each set of owners, as a mask.
void choose_set(std::vector<std::uint64_t> freed, Pinning& pinning) {
    for (std::size_t bit = 1; bit < freed.size(); bit *= 2)
        for (std::size_t set = 0; set < freed.size(); set++)
            freed[set] += (set & bit) != 0 ? freed[set ^ bit] : 0;
    // One more owner must be worth a fiftieth of the blocks, or at least one.
    const auto price = std::max(static_cast<double>(pinning.blocks) / 50, 0.5);
    const auto worth = [&](std::size_t set) {
        return static_cast<double>(freed[set]) - price * std::popcount(set);
    };
    std::size_t best = 0;
    for (std::size_t set = 1; set < freed.size(); set++)
        if (std::popcount(set) <= max_set && worth(set) > worth(best))
            best = set;
    pinning.freed_by_set = freed[best];
    for (std::size_t owner = 0; owner < owners_tried; owner++)
        if ((best >> owner & 1) != 0)
            pinning.best_set.push_back(owner);
}

}  // namespace

Pinning find_pinning(const Census& census, const std::vector<ZoneBlocks>& map) {
    // Several ids can have one name. The id 0 stands for a block's many further owners.
    std::map<std::string, Pinner> by_name;
    std::map<std::uint32_t, Pinner*> by_id;
    for (const auto& [id, owner] : census.owners)
        by_id[id] = &by_name[pinner_name(owner)];
    std::map<std::uint64_t, std::map<Pinner*, std::uint32_t>> blocks;
    for (const auto& pin : census.pins)
        if (is_pinned_by_kernel(map, pin.pfn))
            blocks[pin.pfn][by_id[pin.owner]] += pin.pages;
    for (const auto& [pfn, owners] : blocks)
        for (const auto& [owner, pages] : owners)
            if (owner != nullptr)
                *owner = {"", owner->pages + pages, owner->blocks + 1,
                          owner->alone + (owners.size() == 1 ? 1 : 0)};

    Pinning pinning{blocks.size()};
    for (const auto& [name, owner] : by_name)
        if (owner.blocks > 0)
            pinning.owners.emplace_back(owner).name = name;
    std::ranges::stable_sort(pinning.owners, std::greater(), &Pinner::blocks);
    std::map<const Pinner*, std::size_t> place = {{nullptr, SIZE_MAX}};
    for (std::size_t index = 0; index < pinning.owners.size(); index++)
        place[&by_name[pinning.owners[index].name]] = index;

    std::vector<std::uint64_t> by_set(std::size_t{1} << owners_tried);
    for (const auto& [pfn, owners] : blocks) {
        std::size_t set = 0;
        std::uint32_t most = 0;
        for (const auto& [owner, pages] : owners) {
            set |= std::size_t{1} << std::min(place[owner], owners_tried);
            if (owner != nullptr && pages > most) {
                most = pages;
                pinning.largest_in_block[pfn] = place[owner];
            }
        }
        if (set < by_set.size())
            by_set[set]++;
    }
    choose_set(std::move(by_set), pinning);
    return pinning;
}

}  // namespace pagetune
