// SPDX-License-Identifier: GPL-2.0-only
#include "client/blocks.hpp"

#include <linux/pagetune.h>

#include <cstring>

namespace pagetune {
namespace {

constexpr std::uint64_t sampled_pages = 2 << 20;

std::vector<std::uint32_t> words_of(std::span<const std::uint8_t> bytes) {
    std::vector<std::uint32_t> words(bytes.size() / sizeof(std::uint32_t));
    if (!words.empty())
        std::memcpy(words.data(), bytes.data(), words.size() * sizeof(std::uint32_t));
    return words;
}

std::vector<ZoneBlocks> dump_blocks(Module& module, const Selection& zones, std::uint32_t period) {
    Request request(PAGETUNE_CMD_BLOCK_GET);
    put_target(request.u32(PAGETUNE_A_PERIOD, period), zones);
    std::vector<ZoneBlocks> map;
    for (const auto& reply : module.dump(request)) {
        const Attributes stretch(reply.bytes(PAGETUNE_A_BLOCKS));
        ZoneBlocks zone{stretch.u32(PAGETUNE_A_BLOCKS_NODE), stretch.text(PAGETUNE_A_BLOCKS_ZONE),
                        stretch.u32(PAGETUNE_A_BLOCKS_ORDER), stretch.u64(PAGETUNE_A_BLOCKS_PFN),
                        stretch.u64(PAGETUNE_A_BLOCKS_HIGH_WATERMARK)};
        if (map.empty() || map.back().node != zone.node || map.back().zone != zone.zone)
            map.push_back(zone);
        const auto records = words_of(stretch.bytes(PAGETUNE_A_BLOCKS_RECORDS));
        const auto cache = words_of(stretch.bytes(PAGETUNE_A_BLOCKS_CACHE));
        for (std::size_t index = 0; index < records.size() / 3; index++)
            map.back().blocks.push_back({static_cast<BlockKind>(records[3 * index]),
                                         records[3 * index + 1], records[3 * index + 2],
                                         cache.at(index)});
    }
    return map;
}

}  // namespace

std::optional<PinnedBlocks> count_pinned_blocks(Module& module, const Snapshot& machine) {
    if (!is_on(machine, "block-map"))
        return std::nullopt;
    // Odd, so that it does not keep step with the ranges of the buddy allocator.
    const auto period = static_cast<std::uint32_t>(managed_pages(machine) / sampled_pages) | 1U;
    try {
        return count_pinned(dump_blocks(module, {}, period), period);
    } catch (const Error& error) {
        if (error.code != EPERM && error.code != EBUSY)
            throw;
        return std::nullopt;
    }
}

std::vector<ZoneBlocks> read_blocks(Module& module, const Selection& zones) {
    auto map = dump_blocks(module, zones, 1);
    if (map.empty())
        throw Error(Exit::usage, "the selection matches no zone", "Run pagetune show to see them.");
    return map;
}

void check_evacuation(Module& module, const std::vector<ZoneBlocks>& map,
                      const RequestFlags& flags) {
    for (const auto& zone : map)
        for (std::size_t block = 0; block < zone.blocks.size(); block++)
            if (zone.blocks[block].kind != BlockKind::hole) {
                module.call(request_with(PAGETUNE_CMD_EVACUATE, as_dry_run(flags))
                                .needs(PAGETUNE_LEASE_COMPACT)
                                .u64(PAGETUNE_A_PFN, zone.first_pfn + (block << zone.order)));
                return;
            }
}

pagetune_outcome evacuate(Module& module, const Step& step, std::span<const Step> upcoming,
                          const RequestFlags& flags) {
    auto request = request_with(PAGETUNE_CMD_EVACUATE, flags);
    request.needs(PAGETUNE_LEASE_COMPACT).u64(PAGETUNE_A_PFN, step.pfn);
    for (const auto& later : upcoming)
        request.u64(PAGETUNE_A_UPCOMING, later.pfn);
    try {
        return static_cast<pagetune_outcome>(module.call(request).u32(PAGETUNE_A_OUTCOME));
    } catch (const Error& error) {
        if (error.code != ECONNABORTED)
            throw;
        return PAGETUNE_OUTCOME_BUSY;
    }
}

}  // namespace pagetune
