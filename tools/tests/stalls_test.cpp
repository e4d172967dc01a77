// SPDX-License-Identifier: GPL-2.0-only
// A made-up night, as stat --since, doctor, metrics and snapshots tell it.
#include "model/stalls.hpp"

#include <fmt/format.h>

#include "base/times.hpp"
#include "doctor/diagnosis.hpp"
#include "doctor/verdicts.hpp"
#include "parse/snapshot_file.hpp"
#include "report/history.hpp"
#include "report/metrics.hpp"
#include "system/cgroup_pressure.hpp"
#include "tests/examples.hpp"

namespace pagetune {
namespace {

constexpr std::uint64_t one_minute = 60'000;
constexpr std::uint64_t one_second_ns = 1'000'000'000;
// 2030-03-01 00:00 in Berlin.
constexpr std::uint64_t midnight = 1'898'550'000'000;

constexpr std::uint64_t at(std::uint64_t hours, std::uint64_t minutes) {
    return midnight + (60 * hours + minutes) * one_minute;
}

struct Night : testing::Test {
    Night() {
        setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
        tzset();
        for (auto start = at(1, 0); start < at(9, 0); start += one_minute)
            history.minutes.push_back({.number = history.minutes.size() + 1,
                                       .start_ms = start,
                                       .end_ms = start + one_minute,
                                       .log_clock_ms = start - at(1, 0),
                                       .distances = {{"0 Normal", 5000}},
                                       .huge_blocks = 40});
        for (const auto* kind : {"reclaim", "limit", "high", "compaction", "throttled"})
            history.totals[kind].histogram.resize(38);
    }
    ~Night() override {
        unsetenv("TZ");
        tzset();
    }

    Minute& stall(std::uint64_t time, const char* kind, const char* cgroup, double seconds) {
        auto& minute = history.minutes.at((time - at(1, 0)) / one_minute);
        const auto ns = static_cast<std::uint64_t>(seconds * one_second_ns);
        minute.kinds.push_back({kind, 10, ns, ns / 5});
        minute.cgroups.push_back({kind, 10, ns, ns / 5, 0, cgroup});
        minute.processes.push_back({kind, 10, ns, ns / 5, 0, cgroup, 77, "worker"});
        return minute;
    }

    void make_trouble() {
        for (auto time = at(2, 58); time < at(3, 20); time += one_minute)
            stall(time, "limit", "/system.slice/api.service", 41.0 / 22);
        stall(at(3, 5), "throttled", "/system.slice/api.service", 1).distances["0 Normal"] = -256;
        stall(at(7, 0), "reclaim", "/system.slice/backup.service", 3);
    }

    Snapshot machine() {
        auto snapshot = example_machine(1, 2);
        snapshot.history = history;
        return snapshot;
    }

    std::string told(std::uint64_t since, std::uint64_t until = at(9, 0)) {
        return replaced(history_report(machine(), history, {since, until}).text, "\\s+", " ");
    }

    History history{.now_ms = at(9, 0), .has_names = true, .events = {{}}};
};

TEST_F(Night, TimesAreReadAsJournalctlReadsThem) {
    const auto read = [](const char* text) { return parse_time("--since", text, at(9, 0)); };
    for (const auto* text :
         {"02:30", "2:30", "02:30:00", "today 02:30", "2030-03-01 02:30", "2030-03-01T02:30:00",
          "2030-03-01 01:30 UTC", "2030-03-01T01:30:00Z", "Fri 2030-03-01 02:30:00", "-6h30m",
          "-6h 30min", "390 minutes ago", "@1898559000", " 02:30 "})
        EXPECT_EQ(read(text), at(2, 30)) << text;
    EXPECT_EQ(read("today"), midnight);
    EXPECT_EQ(read("Yesterday 22:00"), midnight - 120 * one_minute);
    EXPECT_EQ(read("now"), at(9, 0));
    // Summer time.
    EXPECT_EQ(read("2030-07-01 02:00"), read("2030-07-01 00:00 UTC"));
    for (const auto* text : {"", "3", "25:00", "2030-02-30", "03:00 pm", "-", "-3 fortnights",
                             "ago", "03/01/2030", "02:30 CET", "@", "-99999999999999999999d"})
        EXPECT_THAT(error_of([&] { read(text); }), HasSubstr("is not a time")) << text;
}

TEST_F(Night, TheVerdictNamesTheServiceTheMinutesAndTheSetting) {
    make_trouble();
    const auto text = told(at(0, 30));
    EXPECT_THAT(text, HasSubstr("api.service lost 41 s between 02:58 and 03:20 to reclaim at a "
                                "cgroup's memory.max"));
    EXPECT_THAT(text, HasSubstr("Next: raise MemoryMax= of api.service"));
    EXPECT_THAT(text, HasSubstr("03:05 1.86 s"));
    EXPECT_THAT(text, HasSubstr("node 0 Normal -1 MiB"));
    EXPECT_THAT(text, HasSubstr("Not covered: 2030-03-01 00:30:00 to 2030-03-01 01:00:00."));
    EXPECT_THAT(told(at(6, 0)), HasSubstr("backup.service lost 3 s between 07:00 and 07:01"));
    EXPECT_THAT(told(at(4, 0), at(5, 0)), HasSubstr("No process stalled"));
    EXPECT_THAT(told(at(0, 0), at(0, 30)), Not(HasSubstr("No process stalled")));
}

TEST_F(Night, DoctorTellsTheWorstEpisodeAndWhatItCouldNotSee) {
    EXPECT_TRUE(diagnose(machine()).empty());
    make_trouble();
    const auto findings = diagnose(machine());
    ASSERT_EQ(findings.size(), 1);
    EXPECT_EQ(findings[0].severity, Severity::warning);
    EXPECT_THAT(findings[0].message, HasSubstr("api.service lost 41 s between 02:58 and 03:20"));
    EXPECT_THAT(unchecked(machine()), testing::Contains(HasSubstr("stalled before 01:00")));
}

TEST_F(Night, ASuspendIsAGapAndStopsTheClockOfTheLog) {
    history.minutes.erase(history.minutes.begin() + 60, history.minutes.begin() + 120);
    for (auto& minute : std::span(history.minutes).subspan(60))
        minute.log_clock_ms -= 60 * one_minute;
    EXPECT_EQ(uncovered(history, {at(1, 0), at(9, 0)}),
              (std::vector<TimeSpan>{{at(2, 0), at(3, 0)}}));
    EXPECT_EQ(wall_time_of(history, 30 * one_minute + 5), at(1, 30) + 5);
    EXPECT_EQ(wall_time_of(history, 90 * one_minute + 5), at(3, 30) + 5);
}

TEST_F(Night, AMeasurementLeavesOutWhatCameBeforeIt) {
    stall(at(8, 58), "reclaim", "/old", 9);
    stall(at(8, 58), "reclaim", "/both", 1);
    History before = history;
    before.minutes = {history.minutes.end()[-2]};
    history.minutes.end()[-2].cgroups[1] = {"reclaim", 15, 3 * one_second_ns,
                                            999999999, 0,  "/both"};
    history.totals["reclaim"].histogram[28] = 15;
    stall(at(8, 59), "reclaim", "/both", 1);
    history.minutes.erase(history.minutes.begin(), history.minutes.end() - 2);
    const auto cgroups = stalls_between(before, history).cgroups;
    ASSERT_EQ(cgroups.size(), 1);
    EXPECT_EQ(cgroups[0].count, 15);
    EXPECT_EQ(cgroups[0].longest_ns, 1 << 28);
    EXPECT_EQ(cgroups[0].total_ns, 3 * one_second_ns);
}

TEST_F(Night, NamesStayTextInThePicture) {
    stall(at(3, 0), "high", "/<script>&", 2);
    history.events = {{{at(3, 0), "<b> was killed"}}};
    const auto picture = history_svg(machine(), history, {at(1, 0), at(9, 0)});
    EXPECT_THAT(picture, HasSubstr("&lt;script&gt;&amp;"));
    EXPECT_THAT(picture, HasSubstr("03:00:00 &lt;b&gt; was killed"));
}

TEST_F(Night, ASnapshotHoldsTheFullestHistory) {
    make_trouble();
    history.minutes.resize(1501, history.minutes.back());
    for (std::size_t index = 0; auto& minute : history.minutes) {
        minute.start_ms = at(1, index);
        minute.end_ms = at(1, ++index);
        minute.cgroups.resize(16, {"limit", 1, 2, 2, 0, "/a"});
    }
    auto text = write_snapshot(machine());
    EXPECT_TRUE(parse_snapshot("s", text) == machine());
    history.minutes.push_back({});
    EXPECT_THAT(error_of([&] { parse_snapshot("s", write_snapshot(machine())); }),
                HasSubstr("'minutes'"));
}

TEST_F(Night, TheHistogramIsCumulative) {
    history.totals["limit"].histogram[10] = 5;
    history.totals["limit"].histogram[21] = 2;
    history.totals["limit"].histogram[37] = 1;
    const auto text = metrics_report(machine(), {}, Format::text);
    for (const auto& [bound, count] :
         {std::pair("0.001048576", 5), {"0.008388608", 7}, {"+Inf", 8}})
        EXPECT_THAT(text,
                    HasSubstr(fmt::format("stall_seconds_bucket{{kind=\"limit\",le=\"{}\"}} {}\n",
                                          bound, count)));
}

TEST(CgroupPressure, AParentIsLeftOutForItsChildUnlessTheLimitIsItsOwn) {
    const Scratch sys;
    const auto set = [&](const std::string& path, int waited, int hits) {
        sys.write("fs/cgroup" + path + "/memory.pressure",
                  fmt::format("some avg10=0.00 total={}\nfull avg10=0.00 total=0\n", waited));
        sys.write("fs/cgroup" + path + "/memory.events.local",
                  fmt::format("high 0\nmax {}\n", hits));
    };
    sys.write("fs/cgroup/cgroup.controllers", "memory\n");
    for (const auto* path : {"/a", "/a/x", "/b", "/b/y", "/calm", "/calm/z"})
        set(path, 100, 1);
    const auto before = read_cgroup_pressures(sys.path).value();
    set("/a", 5100, 1);
    set("/a/x", 5100, 1436);
    set("/b", 300, 3);
    set("/b/y", 300, 1);
    const auto after = read_cgroup_pressures(sys.path, before).value();
    EXPECT_TRUE(after.contains("/calm/z"));
    Activity activity{.suffering = {.cgroups = pressure_between(before, after)}};
    std::vector<std::string> paths;
    for (const auto& each : activity.suffering.cgroups.value())
        paths.push_back(each.cgroup);
    EXPECT_THAT(paths, testing::ElementsAre("/a/x", "/b", "/b/y"));
    EXPECT_EQ(judge_stalls(activity).text,
              "the cgroup /a/x waited 5 ms for memory, and hit its memory.max 1435 times.");
}

}  // namespace
}  // namespace pagetune
