// SPDX-License-Identifier: GPL-2.0-only
// Numbers, lists, selections and text as users write them.
#include "base/text.hpp"
#include "base/units.hpp"
#include "model/selection.hpp"
#include "report/table.hpp"
#include "tests/examples.hpp"

namespace pagetune {
namespace {

TEST(Units, NumbersAreDecimalAndWhole) {
    EXPECT_EQ(parse_number("--n", "010", 1, 256), 10U);
    for (const auto* bad : {"", "0", "-1", "257", "1x", "1 2", "0x10", "18446744073709551617"})
        EXPECT_THAT(error_of([&] { parse_number("--n", bad, 1, 256); }), HasSubstr("--n")) << bad;
}

TEST(Units, SizesBecomeWholePages) {
    EXPECT_EQ(parse_pages("--high", "378", 4096), 378U);
    EXPECT_EQ(parse_pages("--high", "16M", 4096), 4096U);
    EXPECT_EQ(parse_pages("--high", "1GiB", 65536), 16384U);
    for (const auto* bad : {"5K", "M", "-4M", "4294967296", "99999999999T", "4Mx"})
        EXPECT_THAT(error_of([&] { parse_pages("--high", bad, 4096); }), HasSubstr("--high"))
            << bad;
}

TEST(Units, Durations) {
    EXPECT_EQ(parse_duration("--for", "1h30m").count(), 5'400'000);
    EXPECT_EQ(parse_duration("--for", "1.5s").count(), 1500);
    EXPECT_EQ(parse_duration("--for", "2").count(), 2000);
    for (const auto* bad : {"", "0", "-1s", "31d", "5x", "nan", "1e99s"})
        EXPECT_THAT(error_of([&] { parse_duration("--for", bad); }), HasSubstr("--for")) << bad;
}

TEST(IdList, RoundTrips) {
    EXPECT_EQ(parse_id_list("8,0-2"), (IdList{0, 1, 2, 8}));
    EXPECT_EQ(format_id_list({0, 1, 2, 8}), "0-2,8");
    for (const auto* bad : {"3-1", "1,,2", "-1", "1-", "a", "0-4294967295"})
        EXPECT_FALSE(parse_id_list(bad)) << bad;
}

TEST(Selection, NamedSetsOfCpus) {
    auto machine = example_machine(2, 4);
    machine.topology.isolated = {3};
    const auto pages = [&](const char* cpus) {
        Selection selection;
        parse_cpus("--cpus", cpus, machine, selection);
        return cached_pages(select(machine, selection));
    };
    EXPECT_EQ(pages("all"), 20U);
    EXPECT_EQ(pages("isolated"), 8U);
    EXPECT_EQ(pages("housekeeping"), 12U);
    EXPECT_EQ(pages("local"), 10U);
    EXPECT_THAT(error_of([&] { pages("4"); }), HasSubstr("CPU"));
}

TEST(Selection, ZonesIgnoreCaseAndMustExist) {
    const auto machine = example_machine(2, 4);
    EXPECT_EQ(select(machine, {IdList{1}, {"NORMAL"}}).zones.size(), 1U);
    EXPECT_THAT(error_of([&] { select(machine, {{}, {"Normal", "DMA"}}); }), HasSubstr("DMA"));
    EXPECT_THAT(error_of([&] { select(machine, {IdList{2}}); }), HasSubstr("node"));
}

TEST(Selection, SettingsWaitForAnOfflineCpu) {
    auto machine = example_machine(1, 2);
    machine.topology.possible.insert(2);
    Selection selection;
    parse_cpus("--cpus", "housekeeping", machine, selection, Cpus::possible);
    EXPECT_EQ(selection.cpus, (IdList{0, 1, 2}));
}

TEST(Text, TablesKeepTheirColumns) {
    EXPECT_EQ(format_table("ll", {{"NAME", "N"}, {"café", "1"}, {"日本語", "2"}, {"e\u0301", "3"}}),
              "NAME    N\ncafé    1\n日本語  2\ne\u0301       3\n");
}

TEST(Text, Utf16ReadsAsUtf8) {
    using namespace std::string_literals;
    EXPECT_EQ(plain_text("\xff\xfe"
                         "a\0\xe9\0\x3d\xd8\x00\xde"s),
              "aé😀");
    EXPECT_EQ(plain_text("\xfe\xff\0a\0\xa0\0z"s), "a  z");
}

TEST(Text, StaysText) {
    EXPECT_THAT(printable("a\x1b[2J\xff\n"), testing::MatchesRegex("[ -~]*"));
    EXPECT_EQ(shell_word("a'b $c"), "'a'\\''b $c'");
}

}  // namespace
}  // namespace pagetune
