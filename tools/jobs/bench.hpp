// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The module's microbenchmark, under several candidates.
#include "jobs/context.hpp"
#include "model/benchmark.hpp"
#include "model/trial.hpp"

namespace pagetune {

struct BenchOptions {
    std::vector<BenchShape> shapes;
    std::vector<Candidate> candidates;  // the present settings first
    std::uint64_t runs = 5;
    bool compare_numa_stat = false;
    bool allow_large = false;
};

struct Bench {
    std::vector<Candidate> candidates;
    std::vector<BenchResult> results;  // none in a dry run
};

Bench run_benchmarks(const Context& context, const Snapshot& machine, const BenchOptions& options);

}  // namespace pagetune
