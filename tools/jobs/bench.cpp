// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/bench.hpp"

#include <fmt/format.h>
#include <linux/pagetune.h>
#include <cerrno>

#include <algorithm>
#include <cmath>

#include "client/benchmark.hpp"
#include "client/leases.hpp"
#include "client/numa.hpp"
#include "jobs/candidates.hpp"
#include "system/terminal.hpp"

namespace pagetune {
namespace {

constexpr double run_nanoseconds = 30e6;

// Any signal ends a run in the module, even one that only stops us for a while.
BenchRun run_whole(Module& module, const BenchShape& shape, std::uint32_t rounds,
                   const RequestFlags& flags) {
    while (!interrupted()) {
        try {
            return run_bench(module, shape, rounds, flags);
        } catch (const Error& error) {
            if (error.code != ECONNABORTED)
                throw;
        }
    }
    throw Error(Exit::failed, "stopped by a signal", "The earlier settings are back.");
}

BenchResult measure(Module& module, const BenchShape& shape, const std::string& settings,
                    std::uint64_t runs, const RequestFlags& flags) {
    const std::uint64_t pages = std::uint64_t{shape.outstanding} << shape.order;
    const auto probe_rounds = std::max<std::uint64_t>(256 / pages, 1);
    const auto probe = run_whole(module, shape, probe_rounds, flags);
    const auto rounds = std::clamp<std::uint64_t>(
        std::llround(
            ratio(run_nanoseconds * double(probe_rounds * shape.cpus.size()), probe.nanoseconds)),
        1, std::max<std::uint64_t>(PAGETUNE_MAX_BENCH_PAGES / pages, 1));
    BenchResult result{shape, settings};
    while (result.runs.size() < runs)
        result.runs.push_back(run_whole(module, shape, rounds, flags));
    return result;
}

}  // namespace

Bench run_benchmarks(const Context& context, const Snapshot& machine, const BenchOptions& options) {
    const auto& [module, flags, host, run] = context;
    const bool compares = options.compare_numa_stat;
    Bench bench{options.candidates};
    for (const auto& shape : options.shapes)
        run_bench(module, shape, 1, as_dry_run(flags));
    if (compares)
        set_numa_stat(module, numa_stat_enabled(machine) == false, as_dry_run(flags));
    check_candidates(context, machine, bench.candidates, options.allow_large);
    if (flags.dry_run)
        return bench;

    catch_interrupts();
    Progress progress;
    for (const auto& shape : options.shapes)
        for (const auto& candidate : bench.candidates)
            for (const std::string state : compares ? std::vector{"on", "off"} : std::vector{""}) {
                progress.show(fmt::format("Measuring case {}", bench.results.size() + 1));
                if (bench.candidates.size() > 1)
                    put_in_force(context, bench.candidates, candidate);
                if (compares)
                    set_numa_stat(module, state == "on", flags, Lifetime::temporary);
                bench.results.push_back(measure(
                    module, shape, candidate.name + (compares ? ", numa_stat " + state : ""),
                    options.runs, flags));
            }
    release(module);
    return bench;
}

}  // namespace pagetune
