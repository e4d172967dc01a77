// SPDX-License-Identifier: GPL-2.0-only
#include "client/benchmark.hpp"

#include <linux/pagetune.h>

namespace pagetune {

BenchRun run_bench(Module& module, const BenchShape& shape, std::uint32_t rounds,
                   const RequestFlags& flags) {
    const auto reply = module.call(request_with(PAGETUNE_CMD_BENCH, flags)
                                       .text(PAGETUNE_A_CPUS, format_id_list(shape.cpus))
                                       .u32(PAGETUNE_A_ORDER, shape.order)
                                       .u32(PAGETUNE_A_OUTSTANDING, shape.outstanding)
                                       .u32(PAGETUNE_A_ROUNDS, rounds));
    return {reply.u64(PAGETUNE_A_PAGES), reply.u64(PAGETUNE_A_NANOSECONDS),
            reply.u64(PAGETUNE_A_TRIPS)};
}

}  // namespace pagetune
