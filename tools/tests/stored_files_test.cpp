// SPDX-License-Identifier: GPL-2.0-only
// Profiles and snapshots, which must open in every later release.
#include "base/text.hpp"
#include "parse/snapshot_file.hpp"
#include "report/difference.hpp"
#include "report/json.hpp"
#include "report/metrics.hpp"
#include "settings/table.hpp"
#include "system/machine.hpp"
#include "tests/examples.hpp"

namespace pagetune {
namespace {

Snapshot steered_machine() {
    auto machine = example_machine(2, 4);
    machine.from_module = true;
    machine.topology.isolated = {3};
    machine.sysctls["numa_stat"] = 1;
    machine.hooks = {{"stat", true, true}, {"hugeclear", true, false}};
    machine.hugeclear = Hugeclear{"auto", {{"stos", 2 << 20}, {"clzero"}}, true};
    machine.zones[0].kernel = Limits{63, 378, 5000};
    machine.zones[0].cpus[1].wanted = machine.zones[0].cpus[1].lasting = {10, 100};
    for (auto& zone : machine.zones)
        zone.cpus[3].bypass = true;
    return machine;
}

std::string profile_error(const std::string& text) {
    return error_of([&] { change_for(parse_profile("p", text), example_machine(1, 2)); });
}

TEST(Profile, AnExportMatchesItsMachine) {
    const auto text = write_profile(profile_of(steered_machine()));
    EXPECT_EQ(check_profile(parse_profile("p", text), steered_machine()).size(), 0U) << text;
    EXPECT_EQ(check_profile(parse_profile("p", "version = 1"), steered_machine()).size(), 5U);
}

TEST(Profile, DriftIsNamed) {
    const auto profile = parse_profile("p", "version=1\n[[override]]\ncpus='local'\nhigh='1M'");
    EXPECT_THAT(render(drift_report(check_profile(profile, example_machine(2, 4))), Format::text),
                testing::ContainsRegex("node 1 Normal CPUs 2-3 +none +batch auto, high 256"));
}

TEST(Profile, AsPeopleSaveIt) {
    const auto profile = parse_profile(
        "p", plain_text("\xef\xbb\xbfVersion = 1\r\nNUMA-Stat = 'Off'\r\nBypass = 'Isolated'\r\n"
                        "[[Override]]\r\nZone = 'normal'\r\ncpus = [0, '2-3']\r\nBatch = 10"));
    const auto change = change_for(profile, steered_machine());
    EXPECT_EQ(profile.numa_stat, false);
    EXPECT_EQ(change.bypass_cpus, IdList{3});
    EXPECT_EQ(change.rules.at(0).where.cpus, (IdList{0, 2, 3}));
}

TEST(Profile, MistakesNameTheLineAndTheNearestWord) {
    const std::string start = "version = 1\n[[override]]\n";
    EXPECT_EQ(profile_error(start + "bacth = 5"),
              "p:3: unknown key 'bacth'; the nearest is 'batch'");
    EXPECT_THAT(profile_error("version = 1\nhugeclear = 'atuo'"), HasSubstr("nearest is 'auto'"));
    for (const auto* bad : {"batch = 0", "batch = 1.5", "high = -4", "high = '3x'", "high = 3",
                            "batch = ", "cpus = '1-'", "cpus = '7'\nbatch = 5"})
        EXPECT_THAT(profile_error(start + bad), testing::StartsWith("p:3:")) << bad;
    EXPECT_EQ(profile_error(start + "zone = 'DMA'\nbatch = 5"), "p:3: zone: no such zone: 'DMA'");
    EXPECT_THAT(profile_error("version = 2\nnew_key = 1"), HasSubstr("newer pagetune"));
    EXPECT_THAT(profile_error(""), HasSubstr("no version"));
}

TEST(Profile, BrokenTomlIsAnErrorAndNoAbort) {
    for (const std::string bad : {"[.]", "[[=]]", "[ #", "a = [}", "a = 1979-05-27T:", "é = 1"})
        EXPECT_THAT(profile_error("version = 1\n" + bad), testing::StartsWith("p:2:")) << bad;
}

TEST(Profile, ACommentMayBeInAnyEncoding) {
    const Scratch folder;
    const auto file = folder.write("p", "\xef\xbb\xbfversion = 1 # café\n# caf\xe9\n");
    EXPECT_EQ(error_of([&] { read_profile(file); }), "no error");
}

TEST(Profile, WhatTheModuleWouldRefuseNamesItsLine) {
    const std::string start = "version = 1\n[[override]]\n";
    EXPECT_THAT(profile_error(start + "high = '1T'"), testing::StartsWith("p:3: high asks"));
    EXPECT_THAT(profile_error(start + "zone = 'Normal'\nhigh = 131073"), HasSubstr("p:4:"));
    EXPECT_EQ(profile_error(start + "zone = 'Normal'\nhigh = 131072"), "no error");
    const auto clash = start + "batch = 100\n[[override]]\nhigh = 10\n";
    EXPECT_THAT(profile_error(clash), testing::StartsWith("p:4:"));
    EXPECT_EQ(profile_error(clash + "[[override]]\nbatch = 2"), "no error");
}

TEST(Profile, CheckRefusesWhatApplyWould) {
    std::string text = "version = 1\n";
    for (int rule = 0; rule < 1024; rule++)
        text += "[[override]]\nbatch = 5\n";
    EXPECT_EQ(profile_error(text), "no error");
    EXPECT_THAT(profile_error(text + "[[override]]\nbatch = 5"), HasSubstr("at most 1024"));
    const auto large = parse_profile("p", "version = 1\n[[override]]\nhigh = 131072");
    EXPECT_THAT(error_of([&] { check_profile(large, example_machine(1, 5)); }), HasSubstr("half"));
}

TEST(Profile, NoHintPointsToTheOpposite) {
    EXPECT_EQ(parse_profile("p", "version = 1\nnuma_stat = 0").numa_stat, false);
    EXPECT_EQ(profile_error("version = 1\nbypass = 'none'"), "p:2: unknown bypass 'none'");
    EXPECT_THAT(profile_error("version = 1\nhugeclear = false"), HasSubstr("one of off"));
}

TEST(Profile, AnExportOfAShrunkenZoneOpens) {
    for (const std::uint64_t pages : {0, 31, 32, 500}) {
        auto machine = steered_machine();
        machine.zones[0].managed_pages = pages;
        const auto text = write_profile(profile_of(machine));
        EXPECT_EQ(error_of([&] { change_for(parse_profile("p", text), machine); }), "no error");
    }
}

TEST(Profile, TheShippedOnesFitAMachine) {
    int count = 0;
    for (const auto& file : std::filesystem::directory_iterator("Documentation/profiles"))
        count += change_for(read_profile(file), steered_machine()).rules.empty() ? 0 : 1;
    EXPECT_EQ(count, 3);
}

TEST(SnapshotFile, RoundTrips) {
    auto machine = steered_machine();
    machine.vmstat["pgfree"] = UINT64_MAX;
    machine.numa_counters[1]["numa_hit"] = 5;
    machine.free_areas = {{0, "Normal", {1, 2}}};
    EXPECT_EQ(parse_snapshot("s", write_snapshot(machine)), machine);
}

TEST(SnapshotFile, DamageIsRefused) {
    const auto text = write_snapshot(steered_machine());
    const auto error_with = [&](std::string_view old, std::string_view replacement) {
        return error_of([&] {
            parse_snapshot("s", std::string(text).replace(text.find(old), old.size(), replacement));
        });
    };
    EXPECT_THAT(error_with("\"version\": 1", "\"version\": 2"), HasSubstr("another version"));
    EXPECT_THAT(error_with("\"count\": 1", "\"count\": -1"), HasSubstr("'count'"));
    EXPECT_THAT(error_with("4096", "0"), HasSubstr("'page_size'"));
    EXPECT_THAT(error_of([&] { parse_snapshot("s", text.substr(0, 500)); }), HasSubstr("line"));
}

TEST(SnapshotFile, CanGrow) {
    auto machine = steered_machine();
    auto text = write_snapshot(machine);
    EXPECT_THAT(text, Not(HasSubstr("batch_expires_ms")));
    text.insert(text.find("\"count\""), "\"of_a_later_release\": [{}], ");
    EXPECT_EQ(parse_snapshot("s", text), machine);
    machine.zones[0].cpus[1].batch_expires_ms = 5;
    EXPECT_EQ(parse_snapshot("s", write_snapshot(machine)), machine);
}

TEST(SnapshotFile, APromptMayFollowButNoSecondSnapshot) {
    const auto text = write_snapshot(steered_machine());
    EXPECT_EQ(parse_snapshot("s", text + "root@host:~# "), steered_machine());
    EXPECT_THAT(error_of([&] { parse_snapshot("s", text + text); }), HasSubstr("more than one"));
}

TEST(SnapshotFile, OtherJsonIsRefusedBeforeItFillsMemory) {
    std::string list = "[";
    for (int item = 0; item < 30'000; item++)
        list += "{},";
    EXPECT_THAT(error_of([&] { parse_snapshot("s", list + "1]"); }), HasSubstr("no snapshot"));
    EXPECT_THAT(error_of([&] { parse_snapshot("s", list + "\"pagetune-snapshot\"]"); }),
                HasSubstr("more than any machine"));
}

// These two files are as version 1 wrote them. Never change them.
TEST(Version1, StillOpensWhole) {
    const auto machine = parse_snapshot("s", read_file("tools/tests/stored/snapshot-1.json"));
    EXPECT_EQ(machine.zones.at(1).cpus.at(0).lasting, (Override{10, 100}));
    EXPECT_EQ(bypassed_cpus(machine), IdList{1});
    EXPECT_EQ(check_profile(read_profile("tools/tests/stored/profile-1.toml"), machine).size(), 0U);
    EXPECT_EQ(profile_of(machine).attach.size(), 1U);
}

// Expects that nothing of a release's two files is lost, and gives the drift between them.
auto reopen(const std::string& release) {
    const auto saved = read_file("tools/tests/stored/snapshot-" + release + ".json");
    const auto machine = parse_snapshot("s", saved);
    const auto again = Json::parse(write_snapshot(machine)).flatten();
    const auto original = Json::parse(saved).flatten();
    for (const auto& [key, value] : original.items())
        EXPECT_EQ(again.value(key, Json("missing")), value) << key;

    const auto text = read_file("tools/tests/stored/profile-" + release + ".toml");
    const auto profile = parse_profile("p", text);
    const auto written = write_profile(profile);
    EXPECT_THAT(split(written, '\n'), testing::UnorderedElementsAreArray(split(text, '\n')));
    return check_profile(profile, machine);
}

// As 0.3.0 wrote them, with a history, an account of memory and sysctls. Never change them.
TEST(Version1, OfTheThirdReleaseStillOpensWhole) {
    EXPECT_EQ(reopen("0.3.0").size(), 0U);
}

// As 0.2.0 wrote them, with every key that it had. Never change them.
TEST(Version1, OfTheSecondReleaseStillOpensWhole) {
    // The snapshot also has an override that was to end by itself.
    const auto drift = reopen("0.2.0");
    ASSERT_EQ(drift.size(), 1U);
    EXPECT_EQ(drift[0].actual, "batch 10, high 200");
}

TEST(Diff, NamesWhatMoved) {
    auto after = example_machine(1, 2);
    EXPECT_EQ(render(diff_report(after, after), Format::text), "There is no difference.\n");
    after.zones[0].cpus[0].count += 100;
    after.zones[0].cpus[1].batch = 10;
    const auto text = render(diff_report(example_machine(1, 2), after), Format::text);
    EXPECT_THAT(text, HasSubstr("63 -> 10"));
    EXPECT_THAT(text, testing::ContainsRegex("total cached pages +3 +103 +\\+100"));
}

TEST(Metrics, LabelsStayText) {
    auto machine = example_machine(1, 2);
    machine.zones[0].name = "a\"b\\\n";
    const auto text = metrics_report(machine, {}, Format::text);
    EXPECT_THAT(text, HasSubstr(R"(pagetune_zone_cached_bytes{node="0",zone="a\"b\\\n"} 12288)"));
    EXPECT_THAT(text, Not(HasSubstr("cpu=")));
}

}  // namespace
}  // namespace pagetune
