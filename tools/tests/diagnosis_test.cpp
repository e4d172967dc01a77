// SPDX-License-Identifier: GPL-2.0-only
#include "doctor/diagnosis.hpp"

#include "doctor/explanation.hpp"
#include "system/machine.hpp"
#include "tests/examples.hpp"

namespace pagetune {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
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

TEST(Doctor, TheBatchThatItAsksForIsOneThatThisKernelGives) {
    const auto stale = [](const char* release, std::uint32_t batch, std::uint32_t high) {
        auto machine = with_limits(7, 42, release);
        machine.zones.push_back(with_limits(batch, high).zones[0]);
        machine.zones[1].node = 1;
        return diagnose(machine).at(0);
    };
    EXPECT_THAT(stale("4.18.0", 31, 186).message, EndsWith("should have batch 31."));
    EXPECT_EQ(stale("4.18.0", 31, 186).evidence.at("expected_batch"), 31U);
    EXPECT_THAT(stale("4.18.0", 31, 186).remedy, HasSubstr("percpu_pagelist_fraction"));
    EXPECT_THAT(stale("4.18.0-553.el8_10", 63, 378).message, EndsWith("should have batch 63."));
    EXPECT_THAT(stale("", 15, 5000).message, EndsWith("should have batch 63."));
    EXPECT_THAT(stale("4.19.0", 31, 186).message, EndsWith("should have batch 63."));
    EXPECT_THAT(stale("4.18.0", 7, 42).message, HasSubstr("batch 31, or 63 "));
    // vm.percpu_pagelist_fraction can give any kernel batch 63.
    EXPECT_THAT(stale("4.18.0", 63, 253).message, HasSubstr("batch 31, or 63 "));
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

TEST(Doctor, AZoneThatIsFullOfCacheOrHasAFallbackIsNotShort) {
    auto machine = example_machine(1, 2);
    machine.zones[0].free_pages = 350;
    machine.zones[0].cpus[0].count = 4000;
    EXPECT_THAT(ids_in(machine), ElementsAre("hidden-memory", "guard-off", "below-watermark"));
    machine.vmstat = {{"nr_active_file", 1000}, {"nr_inactive_file", 500000}, {"nr_dirty", 1000}};
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.vmstat["nr_dirty"] = 501000;
    EXPECT_THAT(ids_in(machine), Not(IsEmpty()));

    machine.zones[0].free_pages = 200;
    machine.zones.push_back(example_machine(1, 2).zones[0]);
    machine.zones[1].name = "DMA32";
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.zones[1].name = "Movable";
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
    machine.memory.account.is_whole = true;
    EXPECT_THAT(unchecked(machine), ElementsAre(HasSubstr("tunes itself")));
    machine.zones[0].kernel = Limits{63, 65000};
    EXPECT_THAT(ids_in(machine), ElementsAre("stale-limits"));
    EXPECT_THAT(unchecked(machine), IsEmpty());
    EXPECT_THAT(ids_in(with_limits(63, 63, "5.14.0-362.el9")), ElementsAre("unbounded-list"));
}

TEST(Doctor, MemoryOnTheListsIsWeighedAgainstWhatIsFree) {
    auto machine = example_machine(1, 2);
    machine.zones[0].cpus[1].count = 4096;
    machine.topology.isolated = {1};
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.zones[0].free_pages = 100000;
    EXPECT_THAT(ids_in(machine), ElementsAre("stranded-pages"));
    EXPECT_EQ(diagnose(machine).at(0).severity, Severity::info);
    machine.zones[0].free_pages = 30000;
    EXPECT_EQ(diagnose(machine).at(0).severity, Severity::warning);
    machine.zones[0].cpus[0].count = 200000;
    EXPECT_THAT(ids_in(machine), ElementsAre("hidden-memory", "stranded-pages", "guard-off"));
}

TEST(Doctor, AMachineWithPlentyFreeHearsNothingOfItsLists) {
    auto machine = example_machine(1, 2);
    machine.zones[0].managed_pages = 6 << 20;
    machine.zones[0].free_pages = 5 << 20;
    machine.zones[0].cpus[0].count = 300000;
    machine.zones[0].cpus[0].high = 300000;
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.vmstat = {{"oom_kill", 1}, {"allocstall_normal", 0}};
    EXPECT_THAT(ids_in(machine), ElementsAre("oom-kills"));
    EXPECT_THAT(diagnose(machine).at(0).message, HasSubstr("at a cgroup's limit or by sysrq"));
}

TEST(Doctor, KillsAndStalls) {
    Snapshot machine{
        .vmstat = {{"oom_kill", 0}, {"allocstall_normal", 0}, {"pgscan_direct_throttle", 5}}};
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.vmstat = {{"oom_kill", 57}, {"allocstall_normal", 600}, {"allocstall_movable", 600}};
    EXPECT_THAT(ids_in(machine), ElementsAre("oom-kills", "allocation-stalls"));
    EXPECT_EQ(diagnose(machine).at(1).severity, Severity::warning);
}

TEST(Doctor, StallsMatterWhenTheyAreManyAndCostTime) {
    Snapshot machine{.vmstat = {{"allocstall_normal", 3}}};
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.vmstat["allocstall_normal"] = 5000;
    machine.psi["some"] = 20'000;
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.psi["some"] = 20'000'000;
    // A figure could be lower than the one that is set.
    EXPECT_EQ(diagnose(machine).at(0).remedy, "raise vm.watermark_scale_factor");
    machine.sysctls["watermark_scale_factor"] = 150;
    EXPECT_EQ(diagnose(machine).at(0).remedy, "sysctl vm.watermark_scale_factor=300");
    machine.vmstat["compact_stall"] = 6000;
    EXPECT_EQ(diagnose(machine).at(0).remedy, "pagetune frag");
}

TEST(Doctor, NoRemedyUndoesWhatIsSet) {
    auto machine = with_limits(63, 378, "7.3.4");
    machine.topology.nohz_full = {1, 2};
    machine.topology.domain_isolated = {2};
    EXPECT_THAT(diagnose(machine).at(0).remedy, HasSubstr("add CPUs 1 to isolcpus"));

    machine = with_limits(63, 63, "6.1.0");
    machine.zones[0].cpus[0].high = machine.zones[0].cpus[0].wanted.high = 5000;
    EXPECT_EQ(diagnose(machine).at(0).remedy,
              "pagetune set --node 0 --zone Normal --cpus 1 --high 378");

    // These watermarks are those of vm.watermark_scale_factor=300.
    MemoryReport report;
    report.dump.zones = {{0, "Normal", {{"managed", 1000000}, {"min", 50000}, {"low", 80000}}}};
    EXPECT_THAT(remedy_for({.report = report, .replay = {.cause = Cause::below_min}}),
                HasSubstr("vm.watermark_scale_factor=600"));
    // A kernel that prints no names of flags lacks that sysctl.
    report.asked.flags = 0x20;
    EXPECT_THAT(remedy_for({.report = report, .replay = {.cause = Cause::below_min}}),
                Not(HasSubstr("vm.watermark_scale_factor")));
}

TEST(Doctor, RecommendsTheGuardWhereListsCouldDecideAKill) {
    auto machine = example_machine(1, 2);
    machine.zones[0].cpus[0].count = 4000;
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.zones[0].free_pages = 3000;
    EXPECT_THAT(ids_in(machine), ElementsAre("guard-off"));
    machine.switches["guard"] = {true};
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.switches.clear();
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

TEST(Doctor, SwitchesAreInformationWhereTheyHaveAnEffect) {
    auto machine = example_machine(1, 2);
    machine.sysctls["numa_stat"] = 0;
    machine.hugeclear = Hugeclear{.mode = "off", .clears_twice = true};
    EXPECT_THAT(ids_in(machine), IsEmpty());
    machine.zones = example_machine(2, 2).zones;
    machine.vmstat["thp_fault_alloc"] = 512;
    EXPECT_THAT(ids_in(machine), ElementsAre("numa-stat-off", "double-clear"));
    EXPECT_EQ(diagnose(machine)[0].severity, Severity::info);
    machine.hugeclear->mode = "nontemporal";
    EXPECT_THAT(ids_in(machine), ElementsAre("numa-stat-off"));
}

TEST(Doctor, FragmentationThatNobodyHasMetIsNoFinding) {
    Snapshot machine{.free_areas = {{0, "Normal", {90000, 5000, 0, 0, 0, 0, 0, 0, 0, 0, 0}}},
                     .vmstat = {{"compact_stall", 0}, {"compact_daemon_wake", 0}}};
    EXPECT_THAT(ids_in(machine), IsEmpty());
    for (const auto* sign : {"compact_stall", "compact_daemon_wake", "thp_fault_fallback"}) {
        auto met = machine;
        met.vmstat[sign] = 1;
        EXPECT_THAT(ids_in(met), ElementsAre("fragmentation")) << sign;
    }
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
