// SPDX-License-Identifier: GPL-2.0-only
// Pageblocks, and which of them to empty.
#pragma once

#include "base/units.hpp"
#include "model/snapshot.hpp"
#include "model/stop.hpp"

namespace pagetune {

enum class BlockKind : std::uint32_t {
    hole = PAGETUNE_BLOCK_KIND_HOLE,
    free = PAGETUNE_BLOCK_KIND_FREE,
    movable = PAGETUNE_BLOCK_KIND_MOVABLE,
    other_type = PAGETUNE_BLOCK_KIND_OTHER_TYPE,
    writeback = PAGETUNE_BLOCK_KIND_WRITEBACK,
    pinned = PAGETUNE_BLOCK_KIND_PINNED,
    mlocked = PAGETUNE_BLOCK_KIND_MLOCKED,
    kernel = PAGETUNE_BLOCK_KIND_KERNEL,
    slab = PAGETUNE_BLOCK_KIND_SLAB,
    huge = PAGETUNE_BLOCK_KIND_HUGE,
    reserved = PAGETUNE_BLOCK_KIND_RESERVED,
    held = PAGETUNE_BLOCK_KIND_HELD,
};

struct Block {
    BlockKind kind = BlockKind::hole;
    std::uint32_t free = 0;
    std::uint32_t movable = 0;
    std::uint32_t cache = 0;  // of the movable pages, those that are clean page cache
};

struct ZoneBlocks {
    Id node = 0;
    std::string zone;
    unsigned order = 0;
    std::uint64_t first_pfn = 0;
    std::uint64_t high_watermark = 0;
    std::vector<Block> blocks;
};

struct Step {
    std::uint64_t pfn = 0;
    std::uint32_t pages = 0;  // to move
    std::uint32_t zone = 0;   // an index into the map
    std::uint32_t cache = 0;  // to drop
    bool gains = true;        // false if it only makes room for the pages of later steps
};

// Where the pages of one zone's blocks can move to.
struct Room {
    std::uint64_t block_pages = 0;
    std::uint64_t pieces = 0;  // free pages outside the free blocks
    std::uint64_t blocks = 0;  // the most that the watermarks let it gain
};

// The blocks that cannot be emptied, by kind.
using Obstacles = std::map<BlockKind, std::uint64_t>;

// Every block that could be emptied, cheapest first, and each zone's room.
struct MovableBlocks {
    std::vector<Step> steps;
    std::vector<Room> room;
};

struct CompactionGoal {
    std::uint64_t blocks = 0;
    std::uint64_t max_pages = UINT64_MAX;
    std::optional<Milliseconds> timeout;
};

// The free blocks are buddyinfo's, and the moved pages vmstat's.
struct CompactionResult {
    std::int64_t free_before = 0;
    std::int64_t free_after = 0;
    std::map<Id, std::int64_t> gain_by_node;
    std::uint64_t tried = 0;
    std::uint64_t won = 0;
    std::uint64_t moved_pages = 0;
    std::optional<std::uint64_t> reserved;
    Stop stopped_by = Stop::none;
    Obstacles obstacles;  // with Stop::no_room
};

// Has the block that holds this page count as locked, so that it is not emptied.
void spare_block(std::vector<ZoneBlocks>& map, std::uint64_t pfn);

MovableBlocks find_movable_blocks(const std::vector<ZoneBlocks>& map);

// Takes a step's pages from the room, and returns whether it gains a block.
bool use_room(Room& room, const Step& step);

// The cheapest that fit, up to a gain of `blocks` and `max_pages` of moves.
std::vector<Step> plan_compaction(const MovableBlocks& movable, std::uint64_t blocks,
                                  std::uint64_t max_pages = UINT64_MAX);

std::uint64_t cost_of(const std::vector<Step>& steps);
std::uint64_t gain_of(const std::vector<Step>& steps);

Obstacles count_obstacles(const std::vector<ZoneBlocks>& map);
// Those that are free, or that the kernel's own reclaim and compaction might empty.
std::uint64_t count_unpinned_blocks(const std::vector<ZoneBlocks>& map);

// Each block of the map stands for `period` of them.
PinnedBlocks count_pinned(const std::vector<ZoneBlocks>& map, std::uint64_t period);

// The order of a huge page, or the largest that the area has.
unsigned huge_order(std::uint64_t page_size, const FreeArea& area);

// The free pages in pieces of this order or more.
std::uint64_t pages_from_order(const FreeArea& area, unsigned order);

}  // namespace pagetune
