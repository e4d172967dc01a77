// SPDX-License-Identifier: GPL-2.0-only
// The module's benchmark of the allocator.
#pragma once

#include "client/module.hpp"
#include "model/benchmark.hpp"

namespace pagetune {

BenchRun run_bench(Module& module, const BenchShape& shape, std::uint32_t rounds,
                   const RequestFlags& flags);

}  // namespace pagetune
