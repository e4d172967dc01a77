// SPDX-License-Identifier: GPL-2.0-only
#include "tests/routines.hpp"

#include <algorithm>
#include <random>

#include "tests/examples.hpp"

namespace {

constexpr std::size_t page = PT_CLEAR_PAGE;
constexpr char dirt = 0x5a;

std::function<void()> on_pause;

}  // namespace

void pt_clear_pause() {
    if (on_pause)
        on_pause();
}

namespace pagetune {
namespace {

// Up to 2 MiB, between two guard pages.
alignas(page) std::array<char, (2 << 20) + 2 * page> buffer;
char* const base = buffer.data() + page;

std::size_t zero_bytes() {
    return std::ranges::count(buffer, 0);
}

void expect_exact_clears(const std::function<void(std::size_t, std::size_t, unsigned)>& clear) {
    std::mt19937 random(1);
    for (int round = 0; round < 24; round++) {
        const std::size_t size = round < 6 ? 2 << 20 : (1 + random() % 100) * page;
        const std::array<std::size_t, 3> faults = {0, size - 1, random() % size};
        pt_clear_bytewise = round % 2 == 0;
        buffer.fill(dirt);
        clear(size, faults.at(round % 3), (1 + random() % 80) * page);
        ASSERT_EQ(std::count(base, base + size, 0), size) << round;
        ASSERT_EQ(zero_bytes(), size) << round;
    }
}

void expect_exact_clears(pagetune_clear_method method) {
    expect_exact_clears([&](std::size_t size, std::size_t fault, unsigned extent) {
        pt_clear(base, size, fault, {method, extent});
    });
}

TEST(Routines, ClearEveryByteAndNoOther) {
    expect_exact_clears(PAGETUNE_CLEAR_METHOD_STOS);
    expect_exact_clears(PAGETUNE_CLEAR_METHOD_MOVNTI);
    for (auto* stock : {pt_clear_in_steps, pt_clear_in_three})
        expect_exact_clears(
            [&](std::size_t size, std::size_t fault, unsigned) { stock(base, size, fault); });
}

TEST(Clzero, ClearsEveryByteAndNoOther) {
    if (!cpu_has_clzero())
        GTEST_SKIP() << "this CPU has no clzero";
    expect_exact_clears(PAGETUNE_CLEAR_METHOD_CLZERO);
}

TEST(Routines, PauseAfterEachExtentAndEndAtTheFault) {
    constexpr std::size_t fault = 1'000'000;
    for (const auto method : {PAGETUNE_CLEAR_METHOD_STOS, PAGETUNE_CLEAR_METHOD_MOVNTI}) {
        std::size_t cleared = 0;
        buffer.fill(dirt);
        on_pause = [&] {
            EXPECT_LE(zero_bytes() - cleared, PAGETUNE_DEFAULT_EXTENT);
            cleared = zero_bytes();
            EXPECT_EQ(base[fault], dirt);
        };
        pt_clear(base, 2 << 20, fault, {method, PAGETUNE_DEFAULT_EXTENT});
        on_pause = nullptr;
        EXPECT_EQ(cleared, (2 << 20) - page);
    }
}

}  // namespace
}  // namespace pagetune
