// SPDX-License-Identifier: GPL-2.0-only
#include "model/blocks.hpp"

#include <algorithm>
#include <bit>

namespace pagetune {
namespace {

// Each win uses up one block's worth of free pieces: its own, and those that its pages fill.
std::uint64_t room_in(const ZoneBlocks& zone) {
    std::uint64_t pieces = 0;
    std::uint64_t free = 0;
    for (const auto& block : zone.blocks) {
        free += block.free;
        // Pages that moved in beside the kernel's own would change that block's type.
        if (block.kind >= BlockKind::movable && block.kind <= BlockKind::mlocked &&
            block.kind != BlockKind::other_type)
            pieces += block.free;
    }
    // The module keeps this much free while it holds the wins.
    const auto margin = zone.high_watermark + zone.high_watermark / 4;
    return std::min(pieces, free - std::min(free, margin)) >> zone.order;
}

}  // namespace

void spare_block(std::vector<ZoneBlocks>& map, std::uint64_t pfn) {
    for (auto& zone : map)
        if (const auto index = (pfn - zone.first_pfn) >> zone.order;
            index < zone.blocks.size() && zone.blocks[index].kind == BlockKind::movable)
            zone.blocks[index].kind = BlockKind::mlocked;
}

MovableBlocks find_movable_blocks(const std::vector<ZoneBlocks>& map) {
    MovableBlocks movable;
    for (std::uint32_t index = 0; index < map.size(); index++) {
        const auto& zone = map[index];
        movable.room.push_back(room_in(zone));
        for (std::size_t block = 0; block < zone.blocks.size(); block++)
            if (zone.blocks[block].kind == BlockKind::movable)
                movable.steps.push_back(
                    {zone.first_pfn + (block << zone.order), zone.blocks[block].movable, index});
    }
    std::ranges::stable_sort(movable.steps, {}, &Step::pages);
    return movable;
}

std::vector<Step> plan_compaction(const MovableBlocks& movable, std::uint64_t blocks,
                                  std::uint64_t most_pages) {
    std::vector<Step> plan;
    auto room = movable.room;
    for (const auto& step : movable.steps) {
        if (plan.size() == blocks || step.pages > most_pages)
            break;
        if (room[step.zone] == 0)
            continue;
        room[step.zone]--;
        most_pages -= step.pages;
        plan.push_back(step);
    }
    return plan;
}

std::uint64_t cost_of(const std::vector<Step>& steps) {
    std::uint64_t pages = 0;
    for (const auto& step : steps)
        pages += step.pages;
    return pages;
}

// One page of 8-byte entries maps a huge page.
unsigned huge_order(std::uint64_t page_size, const FreeArea& area) {
    return std::min<unsigned>(std::countr_zero(page_size) - 3, area.by_order.size() - 1);
}

std::uint64_t pages_from_order(const FreeArea& area, unsigned order) {
    std::uint64_t pages = 0;
    for (; order < area.by_order.size(); order++)
        pages += area.by_order[order] << order;
    return pages;
}

}  // namespace pagetune
