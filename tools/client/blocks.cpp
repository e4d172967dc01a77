// SPDX-License-Identifier: GPL-2.0-only
#include "client/blocks.hpp"

#include <linux/pagetune.h>

#include <cstring>

namespace pagetune {

std::vector<ZoneBlocks> read_blocks(Module& module, const Selection& zones) {
    Request request(PAGETUNE_CMD_BLOCK_GET);
    put_target(request, zones);
    std::vector<ZoneBlocks> map;
    for (const auto& reply : module.dump(request)) {
        const Attributes stretch(reply.bytes(PAGETUNE_A_BLOCKS));
        ZoneBlocks zone{stretch.u32(PAGETUNE_A_BLOCKS_NODE), stretch.text(PAGETUNE_A_BLOCKS_ZONE),
                        stretch.u32(PAGETUNE_A_BLOCKS_ORDER), stretch.u64(PAGETUNE_A_BLOCKS_PFN),
                        stretch.u64(PAGETUNE_A_BLOCKS_HIGH_WATERMARK)};
        if (map.empty() || map.back().node != zone.node || map.back().zone != zone.zone)
            map.push_back(zone);
        for (auto records = stretch.bytes(PAGETUNE_A_BLOCKS_RECORDS);
             records.size() >= sizeof(Block); records = records.subspan(sizeof(Block))) {
            auto& block = map.back().blocks.emplace_back();
            std::memcpy(&block, records.data(), sizeof(Block));
            // A newer module may know more kinds of obstacle.
            if (block.kind > BlockKind::held)
                block.kind = BlockKind::reserved;
        }
    }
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
                                .u64(PAGETUNE_A_PFN, zone.first_pfn + (block << zone.order)));
                return;
            }
}

pagetune_outcome evacuate(Module& module, const Step& step, std::span<const Step> upcoming,
                          const RequestFlags& flags) {
    auto request = request_with(PAGETUNE_CMD_EVACUATE, flags);
    request.u64(PAGETUNE_A_PFN, step.pfn);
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
