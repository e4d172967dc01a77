// SPDX-License-Identifier: GPL-2.0-only
#include "doctor/diagnosis.hpp"
#include "model/blocks.hpp"
#include "parse/proc_tables.hpp"
#include "tests/examples.hpp"

namespace pagetune {
namespace {

constexpr auto block_types = R"(Page block order: 9
Pages per block:  512

Free pages count per migrate type at order       0      1      2      3      4      5      6      7      8      9     10 
Node    0, zone      DMA, type    Unmovable      0      0      0      0      0      0      0      0      0      0      0 
Node    0, zone   Normal, type    Unmovable     90     80     70     60      0      0      0      0      0      0      0 

Number of blocks type     Unmovable      Movable  Reclaimable   HighAtomic      Isolate 
Node 0, zone      DMA            1            7            0            0            0 
Node 0, zone   Normal         1199          640          200            1            0 
)";

std::optional<Finding> pinning_in(const Snapshot& machine) {
    for (const auto& finding : diagnose(machine))
        if (finding.id == "pinned-blocks")
            return finding;
    return std::nullopt;
}

TEST(PinnedBlocks, ASampleOfTheMapStandsForAllOfIt) {
    const ZoneBlocks zone{.order = 9,
                          .blocks = {{BlockKind::hole},
                                     {BlockKind::slab, 100, 400},
                                     {BlockKind::kernel, 12, 0},
                                     {BlockKind::movable, 0, 512},
                                     {BlockKind::reserved}}};
    EXPECT_EQ(count_pinned({zone}, 1), (PinnedBlocks{4, 2, 1}));
    EXPECT_EQ(count_pinned({zone}, 7), (PinnedBlocks{28, 14, 7}));
}

TEST(PinnedBlocks, PagetypeinfoCountsOnlyIfItIsWhole) {
    const std::string text = block_types;
    EXPECT_EQ(parse_block_types(text), (PinnedBlocks{2048, 1400}));
    EXPECT_EQ(parse_block_types(replaced(text, " *\n", "\r\n")), (PinnedBlocks{2048, 1400}));
    for (const auto* end : {"Number", "Node 0, zone   Normal", "  200"})
        EXPECT_EQ(parse_block_types(text.substr(0, text.rfind(end))), std::nullopt) << end;
}

TEST(PinnedBlocks, TheRemedyFitsTheKernel) {
    auto machine = example_machine(1, 2);
    machine.pinned = {2048, 1400, 1300};
    EXPECT_FALSE(pinning_in(machine));
    machine.pinned = {2048, 1400, 150};
    EXPECT_THAT(pinning_in(machine)->message, HasSubstr("prevents this and does not cure"));
    EXPECT_EQ(pinning_in(machine)->severity, Severity::warning);
    EXPECT_THAT(pinning_in(machine)->remedy, HasSubstr("pagetune pack on"));
    machine.sysctls["defrag_mode"] = 0;
    EXPECT_THAT(pinning_in(machine)->remedy, HasSubstr("vm.defrag_mode=1"));
    machine.features = {{"pack", true}};
    EXPECT_THAT(pinning_in(machine)->remedy, HasSubstr("pagetune pack on"));
    machine.switches["pack"].enabled = true;
    EXPECT_THAT(pinning_in(machine)->remedy, HasSubstr("from boot"));
}

TEST(PinnedBlocks, TypesAreWeighedAgainstTheKernelsMemory) {
    auto machine = example_machine(1, 2);
    machine.pinned = parse_block_types(block_types);
    EXPECT_EQ(pinning_in(machine)->severity, Severity::info);
    auto& account = machine.memory.account;
    account = {{{HolderKind::slab, "", 100}, {HolderKind::cache, "", 900}}, 1000, true};
    EXPECT_THAT(pinning_in(machine)->message, HasSubstr("though 205 would hold them all"));
    account.holders[1].kind = HolderKind::page_tables;
    EXPECT_FALSE(pinning_in(machine));
}

}  // namespace
}  // namespace pagetune
