// SPDX-License-Identifier: GPL-2.0-only
#include <fmt/format.h>
#include <linux/pagetune.h>

#include "cli/options.hpp"
#include "report/experiments.hpp"
#include "system/benchmark.hpp"
#include "system/pagesets.hpp"
#include "system/process.hpp"
#include "system/terminal.hpp"

namespace pagetune {
namespace {

constexpr double run_nanoseconds = 30e6;

// Puts vm.numa_stat back, however the comparison ends.
struct NumaStatGuard {
    Netlink& module;
    Consent consent;
    bool armed;
    bool original;

    ~NumaStatGuard() {
        try {
            if (armed)
                set_numa_stat(module, original, consent);
        } catch (const Error& error) {
            fmt::print(stderr, "pagetune: cannot put vm.numa_stat back: {}\n", error.what());
        }
    }
};

std::vector<BenchShape> shapes_of(const Arguments& arguments, const Snapshot& machine) {
    const auto housekeeping = online_cpus(machine) - machine.topology.isolated;
    const auto selection = selection_of(arguments, machine);
    if (selection.local)
        throw Error(Exit::usage, "bench has no zone, so local selects nothing",
                    "Give a list, all, isolated or housekeeping.");
    const auto cpus = given(arguments, "--cpus")
                          ? selection.cpus.value_or(online_cpus(machine))
                          : IdList{housekeeping.empty() ? 0 : *housekeeping.begin()};
    const auto order = number_option(arguments, "--order", 0, 20);
    const auto outstanding = number_option(arguments, "--outstanding", 1, PAGETUNE_MAX_BENCH_PAGES);
    if (order || outstanding)
        return {{cpus, std::uint32_t(order.value_or(0)), std::uint32_t(outstanding.value_or(1))}};

    std::vector<BenchShape> shapes = {{cpus, 0, 1},    {cpus, 1, 1},   {cpus, 3, 1},
                                      {cpus, 4, 1},    {cpus, 9, 1},   {cpus, 0, 64},
                                      {cpus, 0, 1000}, {cpus, 0, 8192}};
    if (!given(arguments, "--cpus") && housekeeping.size() > 1)
        shapes.push_back({housekeeping, 0, 1000});
    return shapes;
}

BenchResult measure(Netlink& module, const BenchShape& shape, const std::string& settings,
                    std::uint64_t runs, Consent consent) {
    const std::uint64_t pages = std::uint64_t{shape.outstanding} << shape.order;
    const auto probe_rounds = std::max<std::uint64_t>(256 / pages, 1);
    const auto probe = run_bench(module, shape, probe_rounds, consent);
    const auto rounds = std::clamp<std::uint64_t>(
        std::llround(
            ratio(run_nanoseconds * double(probe_rounds * shape.cpus.size()), probe.nanoseconds)),
        1, std::max<std::uint64_t>(PAGETUNE_MAX_BENCH_PAGES / pages, 1));
    BenchResult result{shape, settings};
    while (result.runs.size() < runs && !interrupted())
        result.runs.push_back(run_bench(module, shape, rounds, consent));
    if (interrupted())
        throw Error(Exit::failed, "stopped by a signal", "The earlier settings are back.");
    return result;
}

Exit run(const Arguments& arguments) {
    const auto consent = consent_of(arguments);
    const auto runs = number_option(arguments, "--runs", 1, 1000).value_or(5);
    auto module = connect_to_change(consent.dry_run);
    const auto machine = read_live(module, Detail::counters);
    const auto shapes = shapes_of(arguments, machine);
    auto candidates = candidates_of(arguments, {}, machine);
    const bool compares = given(arguments, "--compare-numa-stat");

    for (const auto& shape : shapes)
        run_bench(module, shape, 1, {consent.force, true});
    if (compares)
        set_numa_stat(module, numa_stat_enabled(machine) == false, {consent.force, true});
    const auto previews = preview_candidates(arguments, module, machine, candidates);
    if (consent.dry_run) {
        print(candidates_report(candidates, machine, previews, format_of(arguments)));
        return Exit::done;
    }

    catch_interrupts();
    const NumaStatGuard guard{module, consent, compares, numa_stat_enabled(machine) != false};
    std::vector<BenchResult> results;
    Progress progress;
    for (const auto& shape : shapes)
        for (const auto& candidate : candidates)
            for (const std::string state : compares ? std::vector{"on", "off"} : std::vector{""}) {
                progress.show(fmt::format("Measuring case {}", results.size() + 1));
                if (candidates.size() > 1)
                    apply_change(module, candidate.change, consent);
                if (compares)
                    set_numa_stat(module, state == "on", consent);
                results.push_back(measure(module, shape,
                                          candidate.name + (compares ? ", numa_stat " + state : ""),
                                          runs, consent));
            }
    progress.show("");
    print(bench_report(results, format_of(arguments)));
    return Exit::done;
}

}  // namespace

Command bench_command() {
    return {"bench", "Time the page allocator, and count its trips to the zone lock",
            "Quiet, unless it runs on an isolated CPU or compares numa_stat, which also erases "
            "the NUMA counters. With neither --order nor --outstanding it runs a set of cases.",
            Options{{"--order", "N", "Allocate blocks of 2^N pages"},
                    {"--outstanding", "N", "Allocate this many before freeing them"},
                    {"--cpus", "LIST", "Run on these at once (default: one housekeeping CPU)"},
                    {"--runs", "N", "Runs of each case (default: 5)"},
                    {"--compare-numa-stat", nullptr, "Measure with numa_stat on, and off"}} +
                candidate_option() + allow_large_option() + dry_run_option() + force_option(),
            run};
}

}  // namespace pagetune
