// SPDX-License-Identifier: GPL-2.0-only
#include "doctor/diagnosis.hpp"

#include "system/machine.hpp"
#include "tests/examples.hpp"

namespace pagetune {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> ids_in(const Snapshot& snapshot) {
    std::vector<std::string> ids;
    for (const auto& finding : diagnose(snapshot))
        ids.push_back(finding.id);
    return ids;
}

Snapshot with_limits(std::uint32_t batch, std::uint32_t high, const char* release = "") {
    auto machine = example_machine(1, 2);
    machine.kernel_release = release;
    for (auto& pageset : machine.zones[0].cpus) {
        pageset.batch = batch;
        pageset.high = high;
    }
    return machine;
}

TEST(Doctor, StaleLimits) {
    EXPECT_THAT(ids_in(with_limits(63, 378)), IsEmpty());
    EXPECT_THAT(ids_in(with_limits(7, 42)), ElementsAre("stale-limits"));
    EXPECT_THAT(ids_in(with_limits(1, 0)), ElementsAre("stale-limits"));
    EXPECT_THAT(ids_in(with_limits(31, 186)), IsEmpty());
    EXPECT_THAT(ids_in(with_limits(31, 186, "3.10.0")), IsEmpty());
    EXPECT_THAT(ids_in(with_limits(31, 186, "5.10.0")), ElementsAre("stale-limits"));
}

TEST(Doctor, TheVerdictRestsOnThePageSizeThatIsAssumed) {
    auto machine = with_limits(7, 42);
    machine.page_size_assumed = true;
    EXPECT_THAT(diagnose(machine).at(0).message, HasSubstr("would fit if its pages were 16 KiB"));
    machine.page_size = 16384;
    EXPECT_THAT(ids_in(machine), IsEmpty());
}

TEST(Doctor, WatermarksAndListsThatWouldCrossThem) {
    auto machine = example_machine(1, 2);
    auto& zone = machine.zones[0];
    zone.free_pages = 350;
    EXPECT_EQ(diagnose(machine).at(0).severity, Severity::info);
    zone.free_pages = 200;
    EXPECT_EQ(diagnose(machine).at(0).severity, Severity::warning);
    EXPECT_THAT(ids_in(machine), ElementsAre("below-watermark"));
    zone.cpus[0].count = 300;
    EXPECT_THAT(ids_in(machine), ElementsAre("below-watermark", "hidden-memory"));
}

TEST(Doctor, ANameInARemedyStaysOneWord) {
    auto machine = with_limits(63, 63, "6.1.0");
    machine.zones[0].name = "a; b";
    machine.free_areas = {{0, "a; b", {90000, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}}};
    const auto findings = diagnose(machine);
    ASSERT_EQ(findings.size(), 2U);
    for (const auto& finding : findings)
        EXPECT_THAT(finding.remedy, HasSubstr("--zone 'a; b' "));
}

TEST(Doctor, LimitsSetByHandAreNotStale) {
    EXPECT_THAT(ids_in(with_limits(96, 131072)), IsEmpty());
    auto by_fraction = with_limits(7, 28);
    by_fraction.sysctls["percpu_pagelist_fraction"] = (1 << 20) / 28;
    EXPECT_THAT(ids_in(by_fraction), IsEmpty());
    auto overridden = with_limits(7, 42);
    overridden.zones[0].kernel = Limits{63, 378};
    EXPECT_THAT(ids_in(overridden), IsEmpty());
}

TEST(Doctor, AHighLeftByASmallerZoneIsStale) {
    auto machine = with_limits(63, 300, "6.1.0");
    machine.sysctls = {{"min_free_kbytes", 67584},
                       {"watermark_scale_factor", 10},
                       {"percpu_pagelist_high_fraction", 0}};
    EXPECT_THAT(ids_in(machine), ElementsAre("stale-limits"));
    machine.zones = with_limits(63, 10560).zones;
    EXPECT_THAT(ids_in(machine), IsEmpty());
}

TEST(Doctor, AnOldReleaseNumberProvesNothing) {
    auto machine = with_limits(63, 65000, "5.14.0-570.12.1.el9_6.x86_64");
    machine.sysctls = {{"min_free_kbytes", 4096},
                       {"watermark_scale_factor", 10},
                       {"percpu_pagelist_high_fraction", 0}};
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.free_areas = {{0, "Normal", {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9}}};
    for (const auto* name :
         {"oom_kill", "allocstall", "compact_stall", "compact_success", "compact_migrate_scanned",
          "compact_free_scanned", "pgmigrate_success"})
        machine.vmstat[name] = 0;
    EXPECT_THAT(unchecked(machine), ElementsAre(HasSubstr("tunes itself")));
    machine.zones[0].kernel = Limits{63, 65000};
    EXPECT_THAT(ids_in(machine), ElementsAre("stale-limits"));
    EXPECT_THAT(unchecked(machine), IsEmpty());
    EXPECT_THAT(ids_in(with_limits(63, 63, "5.14.0-362.el9")), ElementsAre("unbounded-list"));
}

TEST(Doctor, MemoryOnTheLists) {
    auto machine = example_machine(1, 2);
    machine.zones[0].cpus[1].count = 4096;
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.topology.isolated = {1};
    EXPECT_THAT(ids_in(machine), ElementsAre("stranded-pages"));
    machine.zones[0].cpus[0].count = 200000;
    EXPECT_THAT(ids_in(machine), ElementsAre("hidden-memory", "stranded-pages", "guard-off"));
}

TEST(Doctor, KillsAndStalls) {
    Snapshot machine{
        .vmstat = {{"oom_kill", 0}, {"allocstall_normal", 0}, {"pgscan_direct_throttle", 5}}};
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.vmstat = {{"oom_kill", 57}, {"allocstall_normal", 600}, {"allocstall_movable", 600}};
    EXPECT_THAT(ids_in(machine), ElementsAre("oom-kills", "allocation-stalls"));
    EXPECT_EQ(diagnose(machine).at(1).severity, Severity::warning);
}

TEST(Doctor, RecommendsTheGuardWhereListsCouldDecideAKill) {
    auto machine = example_machine(1, 2);
    machine.zones[0].cpus[0].count = 4000;
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.zones[0].free_pages = 3000;
    EXPECT_THAT(ids_in(machine), ElementsAre("guard-off"));
    machine.guard = Guard{true};
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.guard.reset();
    machine.features = {{"guard", false, "no remote drain"}};
    EXPECT_THAT(ids_in(machine), IsEmpty());
}

TEST(Doctor, UnboundedListsAndLostOverrides) {
    EXPECT_THAT(ids_in(with_limits(63, 63, "6.1.0")), ElementsAre("unbounded-list"));
    EXPECT_THAT(ids_in(with_limits(63, 63, "5.10.0")), IsEmpty());
    auto machine = example_machine(1, 1);
    machine.zones[0].overwrites = 9;
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.zones[0].cpus[0].wanted.batch = 63;
    EXPECT_THAT(ids_in(machine), ElementsAre("overrides-overwritten"));
}

TEST(Doctor, NohzFullAloneMattersOnlyOnNewKernels) {
    auto machine = with_limits(63, 378, "6.12.0");
    machine.topology.nohz_full = {1};
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.kernel_release = "7.3.4";
    EXPECT_THAT(ids_in(machine), ElementsAre("nohz-without-isolation"));
    machine.topology.domain_isolated = {1};
    EXPECT_THAT(ids_in(machine), IsEmpty());
}

TEST(Doctor, SwitchesAreOnlyInformation) {
    auto machine = example_machine(1, 1);
    machine.sysctls["numa_stat"] = 0;
    machine.hugeclear = Hugeclear{.mode = "off", .clears_twice = true};
    EXPECT_THAT(ids_in(machine), ElementsAre("numa-stat-off", "double-clear"));
    EXPECT_EQ(diagnose(machine)[0].severity, Severity::info);
}

TEST(Doctor, FragmentationAndFailingCompaction) {
    Snapshot machine{.free_areas = {{0, "Normal", {90000, 5000, 0, 0, 0, 0, 0, 0, 0, 1, 0}}}};
    EXPECT_EQ(diagnose(machine).at(0).severity, Severity::info);
    machine.vmstat = {{"compact_stall", 500}, {"compact_fail", 490}, {"compact_success", 10}};
    EXPECT_THAT(ids_in(machine), ElementsAre("fragmentation", "compaction-inefficient"));
    EXPECT_EQ(diagnose(machine).at(1).severity, Severity::warning);
}

TEST(Doctor, FragmentationIsJudgedAtEveryOrder) {
    for (unsigned order = 1; order <= 9; order++) {
        Snapshot machine{.free_areas = {{0, "Normal", std::vector<std::uint64_t>(11)}}};
        machine.free_areas[0].by_order[order - 1] = 100000 >> (order - 1);
        EXPECT_EQ(diagnose(machine).at(0).evidence.at("scarce_order"), order);
        EXPECT_EQ(diagnose(machine).at(0).severity,
                  order <= 6 ? Severity::warning : Severity::info);
    }
}

TEST(Samples, OnlyTheKnownOneHasStaleLimits) {
    const char* folder = std::getenv("PAGETUNE_SAMPLES");
    if (folder == nullptr)
        GTEST_SKIP() << "PAGETUNE_SAMPLES is not set";
    for (const auto& sample : std::filesystem::directory_iterator(folder)) {
        if (!sample.is_directory())
            continue;
        std::string stale;
        for (const auto& finding :
             diagnose(read_saved(sample, Detail::everything, {}, Zones::optional)))
            stale += finding.id == "stale-limits" ? finding.zone.value_or("") : "";
        EXPECT_EQ(stale, sample.path().filename() == "copilot-006" ? "Normal" : "") << sample;
    }
}

}  // namespace
}  // namespace pagetune
