// SPDX-License-Identifier: GPL-2.0-only
#include "model/blocks.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "compact/rules.h"

namespace pagetune {
namespace {

// A block with less page cache than this part of it would move too much for the room it makes.
constexpr std::uint64_t min_cache_part = 8;

Room room_in(const ZoneBlocks& zone) {
    std::uint64_t pieces = 0;
    std::uint64_t free = 0;
    for (const auto& block : zone.blocks) {
        free += block.free + block.cache;
        // Pages that moved in beside the kernel's own would change that block's type.
        if (block.kind >= BlockKind::movable && block.kind <= BlockKind::mlocked &&
            block.kind != BlockKind::other_type)
            pieces += block.free;
    }
    const std::uint64_t margin = pt_compact_margin(zone.high_watermark);
    return {std::uint64_t{1} << zone.order, pieces, (free - std::min(free, margin)) >> zone.order};
}

// A win uses up the block's own free pieces, and those that its moved pages fill. Its clean page
// cache needs none, since reclaim_clean_pages_from_list() drops that.
bool fits_in(const Room& room, const Step& step) {
    return room.pieces + step.cache >= room.block_pages;
}

// Room that no later step of its zone uses is not worth making.
void drop_idle_steps(std::vector<Step>& plan) {
    std::set<std::uint32_t> gaining_zones;
    std::vector<Step> kept;
    for (auto step = plan.rbegin(); step != plan.rend(); step++) {
        if (step->gains)
            gaining_zones.insert(step->zone);
        if (gaining_zones.contains(step->zone))
            kept.push_back(*step);
    }
    plan.assign(kept.rbegin(), kept.rend());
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
            if (const auto& [kind, free, pages, cache] = zone.blocks[block];
                kind == BlockKind::movable)
                movable.steps.push_back(
                    {zone.first_pfn + (block << zone.order), pages - cache, index, cache});
    }
    // Dropped page cache may have to be read again, so it is not free of cost.
    std::ranges::stable_sort(movable.steps, {}, [](const Step& step) {
        return std::pair(step.pages + step.cache, step.pages);
    });
    return movable;
}

// Where the pieces run out, the moved pages break a free block, and the rest of that is room.
bool use_room(Room& room, const Step& step) {
    const bool gains = fits_in(room, step);
    room.pieces += step.cache;
    if (gains) {
        room.pieces -= room.block_pages;
        room.blocks -= room.blocks > 0 ? 1 : 0;
    }
    return gains;
}

std::vector<Step> plan_compaction(const MovableBlocks& movable, std::uint64_t blocks,
                                  std::uint64_t max_pages) {
    std::vector<Step> plan;
    auto rooms = movable.room;
    const auto add = [&](Step step) {
        if (blocks == 0 || rooms[step.zone].blocks == 0 || step.pages > max_pages)
            return;
        step.gains = use_room(rooms[step.zone], step);
        blocks -= step.gains ? 1 : 0;
        max_pages -= step.pages;
        plan.push_back(step);
    };
    std::vector<Step> with_cache;
    for (auto step = movable.steps.begin(); step != movable.steps.end() && blocks > 0; step++)
        if (const auto& room = rooms[step->zone]; fits_in(room, *step))
            add(*step);
        else if (step->cache >= room.block_pages / min_cache_part)
            with_cache.push_back(*step);
    std::ranges::stable_sort(with_cache, std::greater(), &Step::cache);
    std::ranges::for_each(with_cache, add);
    drop_idle_steps(plan);
    return plan;
}

std::uint64_t cost_of(const std::vector<Step>& steps) {
    std::uint64_t pages = 0;
    for (const auto& step : steps)
        pages += step.pages;
    return pages;
}

std::uint64_t gain_of(const std::vector<Step>& steps) {
    return std::ranges::count(steps, true, &Step::gains);
}

Obstacles count_obstacles(const std::vector<ZoneBlocks>& map) {
    Obstacles obstacles;
    for (const auto& zone : map)
        for (const auto& block : zone.blocks)
            if (block.kind > BlockKind::movable)
                obstacles[block.kind]++;
    return obstacles;
}

std::uint64_t count_unpinned_blocks(const std::vector<ZoneBlocks>& map) {
    std::uint64_t blocks = 0;
    for (const auto& zone : map)
        blocks += std::ranges::count_if(zone.blocks, [](const Block& block) {
            return (block.kind >= BlockKind::free && block.kind <= BlockKind::writeback) ||
                   block.kind == BlockKind::mlocked;
        });
    return blocks;
}

// One page of 8-byte entries maps a huge page.
PinnedBlocks count_pinned(const std::vector<ZoneBlocks>& map, std::uint64_t period) {
    PinnedBlocks sum;
    std::uint64_t fewest = 0;
    for (const auto& zone : map) {
        const auto size = std::uint64_t{1} << zone.order;
        std::uint64_t pages = 0;
        for (const auto& block : zone.blocks) {
            const bool is_pinned = block.kind == BlockKind::kernel || block.kind == BlockKind::slab;
            sum.blocks += block.kind == BlockKind::hole ? 0 : period;
            sum.pinned += is_pinned ? period : 0;
            pages += is_pinned ? period * less_by(size, block.free + block.movable) : 0;
        }
        fewest += (pages + size - 1) / size;
    }
    sum.fewest = fewest;
    return sum;
}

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
