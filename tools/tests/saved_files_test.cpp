// SPDX-License-Identifier: GPL-2.0-only
// Saved /proc files, as people bring them.
#include <random>
#include <sstream>

#include "base/text.hpp"
#include "parse/proc_tables.hpp"
#include "parse/snapshot_file.hpp"
#include "parse/zoneinfo.hpp"
#include "system/machine.hpp"
#include "tests/examples.hpp"

namespace pagetune {
namespace {

std::vector<Zone> zones_in(const std::string& text) {
    return parse_zoneinfo("file", plain_text(text)).zones;
}

// Sparse node and CPU numbers, with no node 0.
Snapshot random_machine(std::mt19937& random) {
    auto machine = example_machine(1 + random() % 3, 1 + random() % 5);
    for (auto& zone : machine.zones) {
        zone.node = 1 + 3 * zone.node;
        for (auto& pageset : zone.cpus) {
            pageset.cpu *= 2;
            pageset.count = random() % 100000;
        }
    }
    return machine;
}

TEST(Zoneinfo, AnyMixOfDamageInTransitGivesTheCleanResult) {
    const std::vector<std::pair<const char*, const char*>> damages = {
        {" +managed +\\d+\n", ""},
        {"(batch: \\d+\n)", "$1      new_field: 7\n"},
        {"$", "Node 99, zone Movable\n  pages free 0\n  present 0\n  managed 0\n"},
        {"^", "root@host:~# cat /proc/zoneinfo\n"},
        {" +", " "},
        {"\n +", "\n"},
        {"\n", "\n\n"},
        {"\n+$", ""},
        {"\n", "\r\n"},
        {"^", "\xef\xbb\xbf"}};
    const Scratch folder;
    std::mt19937 random(1);
    for (int round = 0; round < 100; round++) {
        const auto machine = random_machine(random);
        auto text = as_zoneinfo(machine);
        for (const auto& [pattern, with] : damages)
            if (random() % 2 == 0)
                text = replaced(text, pattern, with);
        ASSERT_EQ(read_saved(folder.write("f", text), Detail::pagesets, {}).zones, machine.zones)
            << text;
    }
}

TEST(Zoneinfo, ACutInsideAZoneNeverGivesAWrongTotal) {
    const auto machine = example_machine(1, 12);
    const auto text = as_zoneinfo(machine);
    const Scratch folder;
    for (std::size_t length = 0; length < text.size(); length++) {
        const auto file = folder.write("f", text.substr(0, length));
        error_of([&] { EXPECT_EQ(read_saved(file, Detail::pagesets, {}).zones, machine.zones); });
        const auto error =
            error_of([&] { EXPECT_EQ(zones_in(text.substr(0, length)), machine.zones); });
        if (length < text.find("node_unreclaimable")) {
            ASSERT_THAT(error, testing::MatchesRegex("file:[0-9]+: .*")) << length;
        }
    }
}

TEST(Zoneinfo, ACutInsideAHeadingIsRefused) {
    const Scratch folder;
    for (const auto* end : {"Node 1,", "Node 1, zo", "Node 1, zone", "Node 1, zone Nor"}) {
        const auto file = folder.write("f", as_zoneinfo(example_machine(1, 1)) + end);
        EXPECT_NE(error_of([&] { read_saved(file, Detail::pagesets, {}); }), "no error") << end;
    }
}

TEST(Zoneinfo, AVmstatPastedBelowAddsNothing) {
    const auto text =
        replaced(as_zoneinfo(example_machine(1, 1)), "  pagesets", "  numa_hit 5\n  pagesets");
    for (const auto* last : {"", "Node 0, zone Movable\npages free 0\npresent 0\n"})
        EXPECT_EQ(parse_zoneinfo("f", text + last + "numa_hit 5\n").numa_counters[0]["numa_hit"],
                  5U);
}

TEST(Zoneinfo, OtherKindsOfFileAreNamed) {
    EXPECT_THAT(error_of([] { zones_in("\nNode 0, zone DMA 1 2 3\n"); }),
                HasSubstr("file:2: this is buddyinfo"));
    EXPECT_THAT(error_of([] { zones_in("MemTotal: 5 kB\n"); }), HasSubstr("file:1:"));
    const auto text = as_zoneinfo(example_machine(1, 1));
    EXPECT_THAT(error_of([&] { zones_in(text + text); }), HasSubstr("twice"));
}

TEST(Tables, CountersAndBuddyinfo) {
    EXPECT_EQ(parse_counters("f", "$ cat vmstat\r\npgfree 5\r\n\r\nnew_one 7"),
              (Counters{{"new_one", 7}, {"pgfree", 5}}));
    const std::string line = "Node 1, zone DMA 1 2 3 4 5 6 7 8 9\n";
    EXPECT_EQ(parse_buddyinfo("f", line),
              (std::vector<FreeArea>{{1, "DMA", {1, 2, 3, 4, 5, 6, 7, 8, 9}}}));
    EXPECT_THAT(error_of([&] { parse_buddyinfo("f", line + "Node 2, zone DMA 1"); }),
                HasSubstr("f:2:"));
    EXPECT_THAT(error_of([&] { parse_buddyinfo("f", line.substr(0, 24)); }), HasSubstr("f:1:"));
}

TEST(Saved, AnEmptyOptionalFileCountsAsMissing) {
    const Scratch folder;
    folder.write("zoneinfo", as_zoneinfo(example_machine(1, 4)));
    for (const auto* name : {"vmstat", "buddyinfo", "pagetypeinfo"})
        folder.write(name, "");
    EXPECT_EQ(cached_pages(read_saved(folder.path, Detail::everything, {})), 10U);
}

TEST(Saved, ASnapshotOpensBelowAPromptAndKeepsItsPageSize) {
    const Scratch folder;
    const auto machine = example_machine(1, 2);
    const auto file = folder.write("s", "$ pagetune snapshot\r\n" + write_snapshot(machine));
    EXPECT_EQ(read_saved(file, Detail::pagesets, 4096), machine);
    EXPECT_THAT(error_of([&] { read_saved(file, Detail::pagesets, 65536); }),
                HasSubstr("pages of 4"));
}

TEST(Saved, ASosreportGivesTopologyAndPageSize) {
    const Scratch folder;
    folder.write("proc/zoneinfo", as_zoneinfo(example_machine(1, 4)));
    folder.write("sys/devices/system/cpu/isolated", "2-3\n");
    EXPECT_TRUE(read_saved(folder.path, Detail::pagesets, {}).page_size_assumed);
    folder.write("proc/meminfo", "MemTotal:       67108864 kB\n");
    const auto snapshot = read_saved(folder.path, Detail::pagesets, {});
    EXPECT_EQ(snapshot.page_size, 65536U);
    EXPECT_EQ(snapshot.topology.isolated, (IdList{2, 3}));
}

TEST(Saved, AHugeFileIsRefused) {
    const Scratch folder;
    const auto file = folder.write("zoneinfo", "");
    std::filesystem::resize_file(file, (256 << 20) + 1);
    EXPECT_THAT(error_of([&] { read_saved(file, Detail::pagesets, {}); }), HasSubstr("256 MiB"));
}

TEST(Saved, InputOfUnknownSizeIsReadWholeUpToTheLimit) {
    const Scratch folder;
    const std::string text(100000, 'x');
    EXPECT_EQ(read_value(folder.write("long", text)), text);
    EXPECT_EQ(read_value(folder.path), std::nullopt);
    EXPECT_THAT(error_of([] { read_file("/dev/zero"); }), HasSubstr("256 MiB"));
}

TEST(Samples, MatchTheirExpectedTotals) {
    const char* folder = std::getenv("PAGETUNE_SAMPLES");
    if (folder == nullptr)
        GTEST_SKIP() << "PAGETUNE_SAMPLES is not set";
    std::istringstream table(read_file(Path(folder) / "expected.tsv"));
    std::string name;
    std::getline(table, name);
    int checked = 0;
    for (std::size_t pages = 0, pagesets = 0, nodes = 0, cpus = 0;
         table >> name >> pages >> pagesets >> nodes >> cpus; checked++) {
        const auto snapshot = read_saved(Path(folder) / name, Detail::everything, {});
        IdList seen_nodes;
        std::size_t seen_pagesets = 0;
        for (const auto& zone : snapshot.zones) {
            seen_nodes.insert(zone.node);
            seen_pagesets += zone.cpus.size();
        }
        EXPECT_EQ(std::tuple(cached_pages(snapshot), seen_pagesets, seen_nodes.size(),
                             online_cpus(snapshot).size()),
                  std::tuple(pages, pagesets, nodes, cpus))
            << name;
    }
    EXPECT_TRUE(table.eof());
    EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace pagetune
