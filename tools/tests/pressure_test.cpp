// SPDX-License-Identifier: GPL-2.0-only
// Shortage of memory, in each report.
#include "report/pressure.hpp"

#include "parse/proc_tables.hpp"
#include "parse/snapshot_file.hpp"
#include "report/activity.hpp"
#include "report/difference.hpp"
#include "report/live_view.hpp"
#include "report/metrics.hpp"
#include "report/pagesets.hpp"
#include "tests/examples.hpp"

namespace pagetune {
namespace {

Snapshot short_machine() {
    auto machine = example_machine(1, 2);
    machine.from_module = true;
    machine.zones[0].free_pages = 44;
    machine.zones[0].held_pages = 512;
    machine.zones[0].cpus[0].wanted = {127, 12288};
    machine.zones[0].cpus[0].yielding = true;
    machine.vmstat = {{"oom_kill", 57}, {"allocstall_dma32", 2}, {"allocstall_normal", 4}};
    machine.psi = parse_psi(
        "some avg10=1.00 avg60=0.20 avg300=0.04 total=1500000\r\n"
        "full avg10=0.00 avg60=0.00 avg300=0.00 total=250000\r\n");
    machine.switches["guard"] = {true,
                                 {{"drains", 3}, {"returned_pages", 256}, {"kills_averted", 1}}};
    return machine;
}

TEST(Pressure, SurvivesASnapshot) {
    EXPECT_EQ(parse_snapshot("s", write_snapshot(short_machine())), short_machine());
}

TEST(Pressure, InMetrics) {
    const auto text = metrics_report(short_machine(), {}, Format::text);
    for (const auto* line :
         {R"(distance_bytes{node="0",zone="Normal",watermark="min"} -1048576)", "stalls_total 6",
          "oom_kills_total 57", R"(waiting_seconds_total{kind="some"} 1.5)",
          "guard_returned_bytes_total 1048576", "guard_kills_averted_total 1"})
        EXPECT_THAT(text, HasSubstr(std::string(line) + "\n"));
    EXPECT_THAT(metrics_report(example_machine(1, 1), {}, Format::text),
                Not(HasSubstr("oom_kills")));
}

TEST(Pressure, InTop) {
    LiveView view;
    auto machine = short_machine();
    add_sample(view, machine, 0);
    machine.psi["some"] += 500'000;
    machine.vmstat["allocstall_normal"] += 20;
    add_sample(view, machine, 2);
    const auto lines = render(view, 80, 24);
    EXPECT_EQ(lines.at(2),
              "Direct reclaim 10/s  PSI some 25 %, full 0 %  Totals: 57 OOM kills, 1 averted");
    EXPECT_THAT(lines.at(4), HasSubstr("min -1 MiB"));
    EXPECT_EQ(nearest_watermark(example_machine(1, 1).zones[0], 4096), "high +2.0 GiB");
}

TEST(Pressure, InStatShowAndDiff) {
    const auto machine = short_machine();
    const auto text = render(
        stat_report({.vmstat = machine.vmstat, .zones_after = machine.zones}, {}), Format::text);
    EXPECT_THAT(text, testing::ContainsRegex("-1 MiB +-1.3 MiB +-1.6 MiB"));
    EXPECT_THAT(text, HasSubstr("57 OOM kills"));
    EXPECT_THAT(show_report(machine, false, Format::text),
                testing::AllOf(HasSubstr("override, yielding"), HasSubstr("holds 2 MiB")));
    EXPECT_THAT(render(diff_report({.vmstat = {{"oom_kill", 50}}}, {.vmstat = {{"oom_kill", 57}}}),
                       Format::text),
                testing::ContainsRegex("oom_kill +50 +57 +\\+7"));
    EXPECT_THAT(render(diff_report({}, {.sysctls = {{"numa_balancing", 1}}}), Format::text),
                HasSubstr("kernel.numa_balancing"));
}

}  // namespace
}  // namespace pagetune
