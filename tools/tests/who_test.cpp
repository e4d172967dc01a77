// SPDX-License-Identifier: GPL-2.0-only
// The account of a machine's memory, and what who, doctor, diff and frag make of it.
#include <fmt/format.h>

#include <random>

#include "doctor/diagnosis.hpp"
#include "model/pinning.hpp"
#include "model/system_account.hpp"
#include "parse/snapshot_file.hpp"
#include "report/flame_graph.hpp"
#include "report/holders.hpp"
#include "system/cgroups.hpp"
#include "system/process_memory.hpp"
#include "system/saved.hpp"
#include "tests/examples.hpp"

namespace pagetune {
namespace {

constexpr std::uint64_t gib_kib = 1 << 20;

std::string missing_memory() {
    return evidence_file(18, "culprits");
}

Snapshot from_path(const std::string& path) {
    return read_evidence(path, {.zones = Zones::optional, .holders = true}).snapshot;
}

Snapshot from_paste(const std::string& text) {
    return from_path(Scratch().write("paste", text));
}

std::uint64_t held(const Snapshot& machine, HolderKind kind, const std::string& name = "") {
    std::uint64_t kib = 0;
    for (const auto& holder : machine.memory.account.holders)
        kib += holder.kind == kind && holder.name == name ? holder.kib : 0;
    return kib;
}

std::string finding_with(const Snapshot& machine, const std::string& id) {
    for (const auto& finding : diagnose(machine))
        if (finding.id == id)
            return fmt::format("{}: {}", name_of(finding.severity), finding.message);
    return "none";
}

constexpr auto two_caches =
    "slabinfo - version: 2.1\n"
    "# name <active_objs> <num_objs> <objsize> <objperslab> <pagesperslab> : tunables <limit>\n"
    "acme_flow 90000 96000 1024 32 8 : tunables 0 0 0 : slabdata 3000 3000 0\n"
    "dentry 2100 2100 192 21 1 : tunables 0 0 0 : slabdata 100 100 0\n";

TEST(Who, ALoneMeminfoAddsUpAndShowsWhatIsInNoCounter) {
    const auto machine = from_paste(missing_memory());
    EXPECT_EQ(kib_of(machine.memory.account.holders), 16000000);
    // The stacks are part of VmallocUsed, and Shmem of Cached.
    EXPECT_EQ(held(machine, HolderKind::vmalloc), 61000);
    EXPECT_EQ(held(machine, HolderKind::cache), 690000);
    EXPECT_EQ(held(machine, HolderKind::unaccounted), 12603000);
    EXPECT_THAT(finding_with(machine, "unaccounted-memory"),
                HasSubstr("warning: 12.0 GiB of 15.3 GiB"));
}

TEST(Who, ADamagedPasteGivesTheCleanAccount) {
    const auto text = missing_memory() + two_caches;
    const auto clean = from_paste(text).memory;
    for (const auto& [pattern, with] : {std::pair{"\n", "\r\n"},
                                        {"\n", "\n> "},
                                        {" +", "\t"},
                                        {" : slabdata", "\n: slabdata"},
                                        {"slabinfo -", "# cat /proc/slabinfo\nslabinfo -"}})
        EXPECT_EQ(from_paste(replaced(text, pattern, with)).memory, clean) << with;
}

TEST(Who, APartOfMeminfoCallsNothingUnaccounted) {
    const auto text = missing_memory();
    for (std::size_t cut = 30; cut < text.find("Percpu") - 1; cut++) {
        const auto machine = from_paste(text.substr(0, cut));
        ASSERT_EQ(held(machine, HolderKind::unaccounted), 0) << cut;
        ASSERT_THAT(unchecked(machine), testing::Contains(HasSubstr("no whole meminfo")));
    }
}

TEST(Who, AnOldKernelsVmallocUsedIsNoMemory) {
    const auto machine = from_paste(replaced(missing_memory(), "VmallocUsed: +70000 kB",
                                             "VmallocUsed: 9000000 kB\nVmallocChunk: 34350000 kB"));
    EXPECT_EQ(held(machine, HolderKind::vmalloc), 0);
}

TEST(Who, SlabtopAloneNamesTheCache) {
    const auto text = evidence_file(19, "culprits");
    for (const auto& paste : {text, replaced(text, "(\\d)\\.(\\d)", "$1,$2")}) {
        const auto machine = from_paste(paste);
        EXPECT_FALSE(machine.memory.account.is_whole);
        EXPECT_THAT(finding_with(machine, "runaway-slab"),
                    HasSubstr("acme_session holds 8.6 GiB, which is 99 %"));
    }
    EXPECT_EQ(finding_with(from_paste(replaced(text, "acme_session", "xfs_inode")), "runaway-slab"),
              "none");
}

TEST(Who, VmallocinfoAloneNamesCallersAndLeavesOutMappings) {
    const auto machine = from_paste(
        "0x0000000000000000-0x0000000000000000 8192 acpi_os_map+0x1/0x2 phys=0x1000 ioremap\n"
        "0x0000000000000000-0x0000000000000000 20480 copy_process+0x1/0x2 pages=4 vmalloc N0=4\n"
        "0x0000000000000000-0x0000000000000000 413696 ring+0x1/0x2 [acme] pages=100 vmalloc\n"
        "0x0000000000000000-0x0000000000000000 413696 ring+0x1/0x2 [acme] pages=100 vmalloc\n");
    EXPECT_EQ(machine.memory.account.holders[0].module, "acme");
    EXPECT_EQ(held(machine, HolderKind::vmalloc, "ring"), 800);
    EXPECT_EQ(kib_of(machine.memory.account.holders), 816);
}

TEST(Who, OnlyAPromptOrADateEndsATableWithoutKeys) {
    const std::string row =
        "0x0000000000000000-0x0000000000000000 413696 ring+0x1/0x2 pages=100 vmalloc\n";
    EXPECT_EQ(held(from_paste(row + row + row), HolderKind::vmalloc, "ring"), 1200);
    EXPECT_EQ(held(from_paste(row + "$ cat /proc/vmallocinfo\n" + row + row), HolderKind::vmalloc,
                   "ring"),
              800);
}

TEST(Who, SlabinfoShowsLargePages) {
    const auto machine =
        from_paste("acme 64000 64000 1024 64 1 : tunables 0 0 0 : slabdata 1000 1000 0\n");
    EXPECT_EQ(held(machine, HolderKind::slab, "acme"), 64000);
}

TEST(Who, ALeakIsFoundBehindALargerCacheOrSpreadOverSeveral) {
    const auto verdict = [](const std::vector<std::pair<const char*, int>>& caches_in_gib) {
        auto text = replaced(replaced(missing_memory(), "Slab: +380000", "Slab: 11000000"),
                             "SUnreclaim: +260000", "SUnreclaim: 4300000");
        for (const auto& [name, gib] : caches_in_gib)
            text +=
                fmt::format("{} 1 1 8 1 1 : tunables 0 0 0 : slabdata 1 {} 0\n", name, gib << 18);
        return finding_with(from_paste(text), "runaway-slab");
    };
    EXPECT_THAT(verdict({{"dentry", 6}, {"kmalloc-192", 4}}), HasSubstr("cache kmalloc-192 holds"));
    EXPECT_THAT(verdict({{"kmalloc-64", 2}, {"kmalloc-96", 2}}),
                HasSubstr("largest is kmalloc-64"));
    EXPECT_EQ(verdict({{"zio_buf_comb_16384", 4}}), "none");
}

TEST(Who, CountersOfAContainerAndItsHostRaiseNoFinding) {
    const auto machine = from_paste(replaced(missing_memory(), "16000000", "2000000"));
    EXPECT_EQ(held(machine, HolderKind::free), 400000);
    EXPECT_FALSE(machine.memory.account.is_whole);
}

TEST(Who, AnArchiveNamesWhatMeminfoDoesNotCount) {
    const Scratch folder;
    folder.write("proc/meminfo", missing_memory());
    folder.write("proc/slabinfo", two_caches);
    folder.write("proc/modules", "hv_balloon 28672 0 - Live 0x0\nzfs 1 0 - Live 0x0\n");
    folder.write("proc/net/sockstat", "TCP: inuse 5 orphan 0 tw 0 alloc 9 mem 262144\n");
    folder.write("proc/spl/kstat/zfs/arcstats", "hdr_size 4 7\nsize 4 4294967296\n");
    folder.write("proc/allocinfo", "2147483648 9 drivers/acme.c:7 [acme] func:grab\n");
    folder.write("sys/fs/cgroup/cgroup.stat", "nr_descendants 9\nnr_dying_descendants 40000\n");
    const auto machine = from_path(folder.path);
    EXPECT_EQ(held(machine, HolderKind::slab, "acme_flow"), 96000);
    EXPECT_EQ(held(machine, HolderKind::network, socket_buffers), gib_kib);
    EXPECT_EQ(held(machine, HolderKind::zfs, "ARC"), 4 * gib_kib);
    EXPECT_EQ(held(machine, HolderKind::driver, "acme"), 2 * gib_kib);
    EXPECT_EQ(held(machine, HolderKind::unaccounted), 12603000 - 7 * gib_kib);
    EXPECT_THAT(finding_with(machine, "unaccounted-memory"),
                testing::EndsWith("It may be the hypervisor's balloon (hv_balloon is loaded)."));
    EXPECT_THAT(finding_with(machine, "dying-cgroups"), HasSubstr("warning: 40000 cgroups"));
}

TEST(Who, ABalloonCountsOnlyWhereItIsInsideMemTotal) {
    const auto text = missing_memory() + "Balloon: 8388608 kB\n";
    EXPECT_EQ(held(from_paste(text + "DirectMap2M: 16500000 kB\n"), HolderKind::balloon),
              8 * gib_kib);
    const auto outside = from_paste(text + "DirectMap2M: 24900000 kB\n");
    EXPECT_EQ(held(outside, HolderKind::balloon), 0);
    EXPECT_THAT(outside.memory.notes[0], HasSubstr("another 8 GiB"));
}

TEST(Who, AReservedHugePageIsNotIdle) {
    const auto pool = [](int reserved) {
        return from_paste(
            missing_memory() +
            fmt::format("HugePages_Total: 6000\nHugePages_Free: 6000\n"
                        "HugePages_Rsvd: {}\nHugePages_Surp: 0\nHugepagesize: 2048 kB\n",
                        reserved));
    };
    EXPECT_THAT(finding_with(pool(0), "idle-pool"), HasSubstr("warning: 11.7 GiB"));
    EXPECT_EQ(finding_with(pool(6000), "idle-pool"), "none");
    EXPECT_EQ(finding_with(pool(6000), "unaccounted-memory"), "none");
}

TEST(Who, AnyFiguresAddUpToMemTotal) {
    std::mt19937 random(1);
    for (int round = 0; round < 300; round++) {
        MemoryFacts facts{.socket_pages = random() % 3000};
        for (const auto* name : {"MemFree", "Cached", "Shmem", "AnonPages", "Slab", "PageTables",
                                 "VmallocUsed", "KernelStack", "Hugetlb", "Balloon", "Zswap"})
            facts.meminfo[name] = random() % 3 == 0 ? 0 : random() % 10000;
        facts.meminfo["MemTotal"] = 1 + random() % 80000;
        for (const auto kind : {HolderKind::processes, HolderKind::slab, HolderKind::vmalloc})
            for (const auto* name : {"a", "b"})
                facts.parts.push_back({kind, name, random() % 8000});
        ASSERT_EQ(kib_of(account_for({}, facts).account.holders), facts.meminfo["MemTotal"]);
    }
}

TEST(Who, SnapshotsKeepTheAccountAndDiffSaysWhoGrew) {
    auto before = example_machine(1, 1);
    before.memory = from_paste(missing_memory() + two_caches).memory;
    before.memory.account.holders[1].aliases = {"twin"};
    EXPECT_EQ(parse_snapshot("", write_snapshot(before)), before);

    const auto grown = replaced(missing_memory(), "Slab: +380000", "Slab: 1340000");
    const auto after = from_paste(grown + replaced(two_caches, "3000 3000", "33000 33000")).memory;
    const auto changes = json_of(holder_changes(before.memory.account, after.account));
    ASSERT_EQ(changes.size(), 2);
    EXPECT_EQ(changes[0]["name"], "acme_flow");
    EXPECT_EQ(changes[1]["kind"], "unaccounted");
    // Without root's slabinfo, one side has no names, and that is no change.
    EXPECT_TRUE(
        holder_changes(before.memory.account, from_paste(missing_memory()).memory.account).empty());
}

TEST(Who, ForkedProcessesAreNotChargedForWhatTheyShare) {
    const Scratch proc;
    for (int pid = 1; pid <= 11; pid++) {
        proc.write(fmt::format("{}/status", pid),
                   fmt::format("Name:\t{}\nRssAnon:\t 1000 kB\n", pid == 11 ? "solo" : "fork"));
        proc.write(fmt::format("{}/smaps_rollup", pid),
                   fmt::format("Rss: 9 kB\nPss_Anon: {} kB\n", pid == 11 ? 1000 : 50));
        proc.write(fmt::format("{}/cgroup", pid), "0::/web.service\n");
    }
    const auto holders = merged(read_process_memory(proc.path, 1500));
    EXPECT_EQ(describe_holder(holders[0]), "solo in web.service");
    EXPECT_EQ(holders[0].kib, 1000);
    EXPECT_EQ(holders[1].kib, 500);
}

TEST(Who, ACgroupHasNoneOfItsChildrensMemory) {
    const Scratch sys;
    sys.write("fs/cgroup/a/memory.current", "10240");
    sys.write("fs/cgroup/a/b/memory.current", "7168");
    EXPECT_THAT(read_cgroups(sys.path).largest,
                testing::ElementsAre(CgroupUse{"/a/b", 7}, CgroupUse{"/a", 3}));
}

Census searched_census() {
    const auto finding = [](std::uint64_t pages, std::uint32_t holder, bool is_leaked = false) {
        return Owner{.kind = PAGETUNE_OWNER_KIND_HELD,
                     .pages = pages,
                     .holder = holder,
                     .is_leaked = is_leaked};
    };
    return {.owners = {{1, {PAGETUNE_OWNER_KIND_FREE, 1000}},
                       {2, {PAGETUNE_OWNER_KIND_NAMELESS, 9000}},
                       {3, {PAGETUNE_OWNER_KIND_MODULE, 0, "", "acme"}},
                       {4, {PAGETUNE_OWNER_KIND_SLAB, 0, "pool_workqueue"}},
                       {5, finding(2000, 3)},
                       {6, finding(1000, 4)},
                       {7, finding(6000, 2, true)}},
            .search = SearchEffort{2, 1}};
}

Snapshot counted(const Census& census) {
    MemoryFacts facts{.slab_aliases = {{"pool_workqueue", {"skbuff_fclone_cache"}}}};
    for (const auto* name : {"MemFree", "Cached", "AnonPages", "Slab", "PageTables", "VmallocUsed"})
        facts.meminfo[name] = 0;
    facts.meminfo["MemTotal"] = 40000;
    return {.memory = account_for({}, facts, &census)};
}

TEST(Who, ASearchStandsForTheNamelessPages) {
    const auto machine = counted(searched_census());
    EXPECT_EQ(held(machine, HolderKind::driver, "acme"), 8000);
    EXPECT_EQ(held(machine, HolderKind::network, socket_buffers), 4000);
    EXPECT_EQ(held(machine, HolderKind::unaccounted, probably_leaked), 24000);
    EXPECT_EQ(held(machine, HolderKind::unaccounted), 0);
}

TEST(Who, ATraceNamesLeakedPagesButNoneTwice) {
    auto census = searched_census();
    census.traced_ns = 1;
    census.sites = {{{"__alloc_pages", "grab"}, "acme", "cat", 8, 8}};
    const auto machine = counted(census);
    EXPECT_EQ(held(machine, HolderKind::driver, "acme"), 8 * 512 * 4);
    EXPECT_EQ(held(machine, HolderKind::unaccounted, probably_leaked), 32000 - 8 * 512 * 4);
}

TEST(Who, TheBestSetOfOwnersNeedNotPinAnyBlockAlone) {
    Census census;
    std::uint32_t id = 0;
    for (const auto* name : {"everywhere", "left", "right"})
        census.owners[++id] = {PAGETUNE_OWNER_KIND_SLAB, 0, name};
    ZoneBlocks zone{.order = 9, .blocks = std::vector<Block>(100, {BlockKind::slab})};
    zone.blocks[99].kind = BlockKind::reserved;
    // The first is only ever beside owners that are too many to list.
    for (std::uint64_t block = 0; block < 100; block++)
        for (const std::uint32_t owner : block < 60 ? std::array{1U, 0U} : std::array{2U, 3U})
            census.pins.push_back({block << 9, owner, 1});
    const auto pinning = find_pinning(census, {zone});
    EXPECT_EQ(pinning.blocks, 99);
    EXPECT_EQ(pinning.owners[0].name, "slab everywhere");
    EXPECT_THAT(pinning.best_set, testing::ElementsAre(1, 2));
    EXPECT_EQ(pinning.freed_by_set, 39);
}

TEST(Who, ANameStaysTextInThePicture) {
    const auto svg = flame_graph_svg({{{HolderKind::processes, "<script>&", 100}}, 100, true});
    EXPECT_THAT(svg, HasSubstr("&lt;script&gt;&amp;"));
    EXPECT_THAT(svg, Not(HasSubstr("<script")));
}

}  // namespace
}  // namespace pagetune
