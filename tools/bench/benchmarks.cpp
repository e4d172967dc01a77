// SPDX-License-Identifier: GPL-2.0-only
// Native speed of the module's clearing routines, and of the compaction planner.
#include <benchmark/benchmark.h>
#include <sys/mman.h>

#include <chrono>
#include <cstring>
#include <functional>
#include <random>

#include "model/blocks.hpp"
#include "tests/routines.hpp"

void pt_clear_pause() {}

namespace pagetune {
namespace {

using Clear = std::function<void(char* page, std::size_t size)>;
using Clock = std::chrono::steady_clock;

constexpr std::size_t huge = 2 << 20;
constexpr std::size_t gigantic = 1 << 30;

// Far larger than any cache, so that each page is cold when its turn comes.
char* buffer() {
    static char* const start = [] {
        auto* memory = static_cast<char*>(std::aligned_alloc(huge, gigantic));
        madvise(memory, gigantic, MADV_HUGEPAGE);
        return static_cast<char*>(std::memset(memory, 1, gigantic));
    }();
    return start;
}

// Plain stores, as a program's own code makes.
void write_all(char* page, std::size_t size) {
    auto* words = reinterpret_cast<std::size_t*>(page);
    for (std::size_t word = 0; word < size / sizeof(*words); word += 4)
        words[word] = words[word + 1] = words[word + 2] = words[word + 3] = word;
    benchmark::ClobberMemory();
}

void clear_then_use(benchmark::State& state, std::size_t size, const Clear& clear) {
    std::chrono::duration<double, std::micro> clearing{};
    std::chrono::duration<double, std::micro> using_it{};
    char* page = buffer();
    while (state.KeepRunning()) {
        const auto start = Clock::now();
        clear(page, size);
        const auto cleared = Clock::now();
        write_all(page, size);
        clearing += cleared - start;
        using_it += Clock::now() - cleared;
        page += size;
    }
    state.counters["clear_us"] = {clearing.count(), benchmark::Counter::kAvgIterations};
    state.counters["use_us"] = {using_it.count(), benchmark::Counter::kAvgIterations};
}

void add(const std::string& name, std::size_t size, const Clear& clear) {
    benchmark::RegisterBenchmark(name.c_str(), clear_then_use, size, clear)
        ->Iterations(static_cast<long>(gigantic / size));
}

Clear by_plan(pagetune_clear_method method, unsigned extent = PAGETUNE_DEFAULT_EXTENT) {
    return [=](char* page, std::size_t size) { pt_clear(page, size, 0, {method, extent}); };
}

void add_clearing() {
    const Clear steps = [](char* page, std::size_t size) { pt_clear_in_steps(page, size, 0); };
    for (const auto size : {huge, gigantic}) {
        const std::string group = size == huge ? "2MiB/" : "1GiB/";
        add(group + "6.12", size, steps);
        add(group + "7.3", size, [](char* page, std::size_t n) { pt_clear_in_three(page, n, 0); });
        add(group + "memset", size, [](char* page, std::size_t n) { std::memset(page, 0, n); });
        add(group + "extent", size, by_plan(PAGETUNE_CLEAR_METHOD_STOS));
        add(group + "extent-32M", size, by_plan(PAGETUNE_CLEAR_METHOD_STOS, 32 << 20));
        add(group + "movnti", size, by_plan(PAGETUNE_CLEAR_METHOD_MOVNTI));
        if (cpu_has_clzero())
            add(group + "clzero", size, by_plan(PAGETUNE_CLEAR_METHOD_CLZERO));
    }

    // With init_on_alloc the allocator clears first: upward, page by page before 7.0.
    const Clear allocator = [](char* page, std::size_t n) { pt_clear_in_steps(page, n, n - 1); };
    add("zeroed-THP/6.12", huge, [=](char* page, std::size_t size) {
        allocator(page, size);
        steps(page, size);
    });
    add("zeroed-THP/7.3", huge,
        [](char* page, std::size_t n) { pt_clear_in_three(page, n, n - 1); });
    add("zeroed-THP/skip", huge, allocator);
}

void plan_1TiB(benchmark::State& state) {
    std::mt19937 random(1);
    ZoneBlocks zone{.order = 9};
    for (std::size_t block = 0; block < 1024 * gigantic / huge; block++) {
        const auto pages = static_cast<std::uint32_t>(random() % 512);
        zone.blocks.push_back({BlockKind::movable, 512 - pages, pages});
    }
    const std::vector map = {zone};
    while (state.KeepRunning())
        benchmark::DoNotOptimize(plan_compaction(find_movable_blocks(map), UINT64_MAX));
}

}  // namespace
}  // namespace pagetune

int main(int argc, char** argv) {
    pt_clear_bytewise = pagetune::cpu_has_fast_stosb();
    pagetune::add_clearing();
    benchmark::RegisterBenchmark("plan_1TiB", pagetune::plan_1TiB)
        ->Unit(benchmark::kMillisecond)
        ->Iterations(3);
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
