// SPDX-License-Identifier: GPL-2.0-only
// A made-up switch with three counters is described once, and shows everywhere.
#include "jobs/candidates.hpp"
#include "jobs/profile.hpp"
#include "jobs/stat.hpp"
#include "parse/snapshot_file.hpp"
#include "report/activity.hpp"
#include "report/difference.hpp"
#include "report/metrics.hpp"
#include "report/pagesets.hpp"
#include "settings/switch.hpp"
#include "tests/fake_module.hpp"

namespace pagetune {
namespace {

enum { get_trim = 200, set_trim };
enum { trim_enabled = 1, trim_runs, trim_freed_pages, trim_failures };

Setting trim_setting() {
    return switch_setting(
        {.key = "trim",
         .feature = "pagesets",
         .title = "Trimming",
         .help = "1 if trimming is on.",
         .get_command = get_trim,
         .enabled_attribute = trim_enabled,
         .set_command = set_trim,
         .lease = PAGETUNE_LEASE_GUARD,
         .counts = {{trim_runs, "runs", "run", "", "Times that it ran."},
                    {trim_freed_pages, "freed_pages", "page", "freed", "Memory that it freed."},
                    {trim_failures, "failures", "failure", "", "Times that it failed."}}});
}

// Each look finds one more run, of 256 pages.
struct TrimmingModule : FakeModule {
    Attributes call(const Request& request) override {
        const auto given = attributes_of(request);
        if (request.command() == set_trim && !given.has(PAGETUNE_A_DRY_RUN))
            (given.has(PAGETUNE_A_TEMPORARY) ? on_lease : for_good) =
                given.u32(PAGETUNE_A_ENABLED) == 1;
        if (request.command() != get_trim)
            return FakeModule::call(request);
        runs++;
        return attributes_of(Request(0)
                                 .flag(trim_enabled, for_good || on_lease)
                                 .u64(trim_runs, runs)
                                 .u64(trim_freed_pages, 256 * runs)
                                 .u64(trim_failures, 7));
    }

    bool for_good = false;
    bool on_lease = false;
    std::uint64_t runs = 0;
};

struct MadeUpSetting : testing::Test {
    MadeUpSetting() { settings().push_back(trim_setting()); }
    ~MadeUpSetting() override { settings().pop_back(); }

    Snapshot look() { return read_machine(fake.context(), Detail::counters); }
    static Profile with_trim() { return parse_profile("p", "version = 1\ntrim = 'on'"); }

    TrimmingModule fake;
};

TEST(Settings, AKeyThatIsNotInTheTableIsUnknown) {
    EXPECT_THROW(parse_profile("p", "version = 1\ntrim = true"), Error);
}

TEST_F(MadeUpSetting, IsCheckedAppliedExportedAndReverted) {
    EXPECT_THAT(drift_report(check_profile(with_trim(), look())).text,
                testing::ContainsRegex("trim +off +on"));
    apply_profile(fake.context(), with_trim(), "p");
    EXPECT_TRUE(fake.for_good);
    EXPECT_TRUE(check_profile(with_trim(), look()).empty());
    EXPECT_THAT(write_profile(profile_of(look())), HasSubstr("\ntrim = true\n"));
    revert_profile(fake.context(), std::nullopt, false);
    EXPECT_FALSE(fake.for_good);
}

TEST_F(MadeUpSetting, IsShownWhileInForceAndResetWithAllElse) {
    EXPECT_THAT(show_report(look(), false, Format::text), Not(HasSubstr("IN FORCE")));
    apply_profile(
        fake.context(),
        parse_profile(
            "p",
            "version = 1\ntrim = 1\nattach = 'stat'\nhugeclear = 'auto'\n[[override]]\nbatch = 11"),
        "p");
    EXPECT_THAT(show_report(look(), false, Format::text),
                testing::ContainsRegex("IN FORCE\nattach +stat\nhugeclear +auto\ntrim +on\n$"));
    EXPECT_EQ(reset_all(fake.context({.dry_run = true})).size(), 4U);
    EXPECT_TRUE(fake.for_good);
    EXPECT_EQ(reset_all(fake.context()).size(), 4U);
    EXPECT_FALSE(fake.for_good);
    EXPECT_EQ(fake.lasting, FakeSettings());
}

TEST_F(MadeUpSetting, IsTriedOnALease) {
    std::vector<Candidate> candidates = {{"present"}, {.name = "trim", .profile = with_trim()}};
    check_candidates(fake.context(), look(), candidates, false);
    EXPECT_FALSE(candidates[1].same_as_present);
    put_in_force(fake.context(), candidates, candidates[1]);
    EXPECT_TRUE(fake.on_lease);
    put_in_force(fake.context(), candidates, candidates[0]);
    EXPECT_FALSE(fake.on_lease || fake.for_good);
}

TEST_F(MadeUpSetting, IsInSnapshotsDiffAndMetrics) {
    const auto before = parse_snapshot("s", write_snapshot(look()));
    fake.for_good = true;
    auto after = look();
    after.page_size = 4096;
    const auto differences = diff_report(before, after).text;
    EXPECT_THAT(differences, testing::ContainsRegex("trim +false +true"));
    EXPECT_THAT(differences, testing::ContainsRegex("trim freed pages +256 +512 +\\+256"));
    const auto metrics = metrics_report(after, {}, Format::text);
    for (const auto* line :
         {"pagetune_trim_enabled 1\n", "TYPE pagetune_trim_runs_total counter\n",
          "pagetune_trim_freed_bytes_total 2097152\n", "pagetune_trim_failures_total 7\n"})
        EXPECT_THAT(metrics, HasSubstr(line));
}

TEST_F(MadeUpSetting, IsCountedByStatForItsOwnTimeAlone) {
    fake.runs = 50;
    const auto report =
        stat_report(measure_activity({Milliseconds(1)}, fake.access()).activity, {});
    EXPECT_THAT(report.text, testing::ContainsRegex(
                                 "Trimming is off: 1 run, 256 pages \\(.*\\) freed, 0 failures"));
    EXPECT_EQ(report.json["switches"]["trim"]["freed_pages"], 256);
}

TEST(Settings, PoolsAreInDiffAndMetrics) {
    auto before = example_machine(1, 2);
    before.pools = {{std::nullopt, 2 << 20, 4, 4, 0, 0}, {0, 2 << 20, 4, 4}};
    auto after = before;
    after.pools = {{std::nullopt, 2 << 20, 10, 6, 0, 1}, {0, 2 << 20, 10, 6}};
    EXPECT_THAT(diff_report(before, after).text,
                testing::ContainsRegex("node 0 pool 2M size pages +4 +10 +\\+6"));
    const auto metrics = metrics_report(after, {}, Format::text);
    EXPECT_THAT(metrics, HasSubstr("pagetune_pool_size_bytes{node=\"0\",size=\"2M\"} 20971520\n"));
    EXPECT_THAT(metrics,
                HasSubstr("pagetune_pool_reserved_bytes{node=\"all\",size=\"2M\"} 2097152\n"));
    // A sum over the nodes must count each page once.
    EXPECT_THAT(metrics, Not(HasSubstr("pool_size_bytes{node=\"all\"")));
}

}  // namespace
}  // namespace pagetune
