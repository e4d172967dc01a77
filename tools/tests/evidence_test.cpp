// SPDX-License-Identifier: GPL-2.0-only
// --from: pastes, excerpts, samples, folders and archives.
#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <numeric>

#include "doctor/diagnosis.hpp"
#include "jobs/stat.hpp"
#include "model/blocks.hpp"
#include "parse/snapshot_file.hpp"
#include "system/logs.hpp"
#include "system/saved.hpp"
#include "tests/examples.hpp"

namespace pagetune {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using Entries = std::vector<std::pair<std::string, std::string>>;

Evidence pasted(const std::string& text, Zones zones = Zones::optional) {
    const Scratch folder;
    return read_evidence(folder.write("paste", text), {.zones = zones});
}

std::uint64_t pages_from(const Snapshot& snapshot, unsigned order) {
    std::uint64_t pages = 0;
    for (const auto& area : snapshot.free_areas)
        pages += pages_from_order(area, order);
    return pages;
}

std::vector<std::string> findings_in(const std::string& text) {
    std::vector<std::string> ids;
    for (const auto& finding : diagnose(pasted(text).snapshot))
        ids.push_back(finding.id);
    return ids;
}

// The name's ending chooses the format. "raw" is one compressed file.
std::string packed(const std::string& name, const Entries& entries) {
    std::string bytes(1 << 22, 0);
    std::size_t used = 0;
    auto* writer = archive_write_new();
    if (name == "raw") {
        archive_write_set_format_raw(writer);
        archive_write_add_filter_gzip(writer);
    } else {
        archive_write_set_format_filter_by_ext(writer, name.c_str());
    }
    archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
    for (const auto& [path, text] : entries) {
        auto* entry = archive_entry_new();
        archive_entry_set_pathname(entry, path.c_str());
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, static_cast<std::int64_t>(text.size()));
        archive_write_header(writer, entry);
        archive_write_data(writer, text.data(), text.size());
        archive_entry_free(entry);
    }
    archive_write_free(writer);
    return bytes.substr(0, used);
}

struct Opened {
    Evidence evidence;
    std::size_t reports = 0;
};

Opened opened(const Path& path) {
    Opened result;
    result.evidence = read_evidence(
        path,
        {.zones = Zones::optional, .reports = [&](const MemoryReport&) { result.reports++; }});
    return result;
}

TEST(Paste, WrappedGluedAndColouredRowsAreWhole) {
    const auto wrapped = pasted(evidence_file(15)).snapshot;
    EXPECT_EQ(pages_from(wrapped, 0), 1125807U);
    EXPECT_EQ(pages_from(wrapped, 9) >> 9, 446U);
    const auto text = evidence_file(19);
    for (const auto& damaged :
         {text, replaced(text, "Node", "\x1b[01;31m\x1b[KNode\x1b[m"), replaced(text, "\n", " "),
          replaced(text, "(.+)", "> $1"), replaced(text, "\nNode", "\n/proc/buddyinfo:Node"),
          replaced(text, "\nNode", "\nWhy?\nNode"), replaced(text, " \n", "=20\n"),
          replaced(text, "10 \n", "10``` See?")})
        EXPECT_EQ(pages_from(pasted(damaged).snapshot, 0), 1189302U) << damaged;
}

TEST(Paste, SeveralFilesAreFoundWithOrWithoutPrompts) {
    const auto text = evidence_file(16);
    const auto bare = replaced(text, "admin@.*\n", "");
    for (const auto& paste : {text, bare, replaced(bare, "\n +", "\n"),
                              replaced(text, "(.+)", "> > $1"), replaced(text, "(.+)", "    $1")}) {
        const auto evidence = pasted(paste);
        EXPECT_EQ(cached_pages(evidence.snapshot), 3087U);
        EXPECT_EQ(pages_from(evidence.snapshot, 0), 333632U);
        EXPECT_EQ(evidence.snapshot.vmstat.size(), 12U);
        EXPECT_EQ(evidence.found.size(), 3U);
        EXPECT_THAT(evidence.left_out, IsEmpty());
    }
}

TEST(Paste, PagetypeinfosCountsOfBlocksAreNoBuddyinfo) {
    const std::string types =
        "Node    0, zone   Normal, type    Unmovable  0 0 0 0 0 0 0 0 0 0 0\n"
        "Node    0, zone   Normal, type  Reclaimable  0 0 0 0 0 0 0 0 0 0 0\n"
        "Node    0, zone   Normal, type      Movable  1 2 3 4 5 6 7 8 9 10 11\n\n"
        "Number of blocks type     Unmovable      Movable  Reclaimable\n"
        "Node 0, zone   Normal          7          8          9\n";
    EXPECT_EQ(pasted(types).snapshot.free_areas.at(0).by_order.at(10), 11U);
    EXPECT_EQ(pages_from(pasted(types + evidence_file(15)).snapshot, 0), 1125807U);
    EXPECT_THAT(error_of([&] { pasted(types.substr(types.find('\n'))); }),
                HasSubstr("rows of its types are missing"));
}

TEST(Paste, AMissingCounterIsUnknown) {
    EXPECT_THAT(findings_in(evidence_file(17)), IsEmpty());
    EXPECT_THAT(unchecked(pasted(evidence_file(17)).snapshot),
                Contains(HasSubstr("for each page")));
    EXPECT_FALSE(has_whole_vmstat(pasted(evidence_file(17) + "pgfree 5\n").snapshot));
    EXPECT_THAT(findings_in(evidence_file(17) + "$ grep pgmig /proc/vmstat\npgmigrate_success 9\n"),
                ElementsAre("compaction-inefficient"));
    EXPECT_EQ(
        pasted(evidence_file(17) + "# cat memory.events\noom_kill 3\n").snapshot.vmstat.size(), 9U);
}

TEST(Paste, SamplesGiveTheLastAndRates) {
    const auto text = evidence_file(18);
    for (const auto& paste :
         {text, replaced(text, "Wed.*\n", ""), replaced(text, "sleep 60", "true")}) {
        const auto evidence = pasted(paste);
        const auto series = evidence.series.value_or(Series());
        EXPECT_EQ(pages_from(evidence.snapshot, 0), 382098U);
        EXPECT_EQ(pages_from(series.first, 0), 555698U);
        EXPECT_EQ(series.seconds, 120);
    }
    const auto cut = pasted(text.substr(0, text.rfind("Node")));
    EXPECT_EQ(pages_from(cut.snapshot, 0), 422897U);
    EXPECT_THAT(cut.left_out, ElementsAre(HasSubstr("not as whole")));
}

TEST(Paste, TwoVmstatsGiveStatItsInterval) {
    const auto sample = [](const char* time, const char* count) {
        return std::string(time) + "\nnr_free_pages 1\npgalloc_normal 1\npgfault 1\npgfree " +
               count + '\n';
    };
    const auto activity =
        saved_activity(pasted(sample("1717583460", "100") + sample("1717583470", "700")));
    EXPECT_EQ(activity.seconds, 10);
    EXPECT_EQ(activity.vmstat.at("pgfree"), 600U);
}

TEST(Paste, ARowCutAnywhereIsRefusedOrSaidToBeInDoubt) {
    const std::string row =
        "Node 0, zone   Normal  27793  29503  14573   8477   3738   1656   1016     22"
        "     37      0    100";
    for (std::size_t length = 0; length < row.size(); length++) {
        EXPECT_NE(error_of([&] { pasted(row.substr(0, length)); }), "no error") << length;
        if (length < row.size() - 3) {
            error_of([&] {
                EXPECT_THAT(pasted(row.substr(0, length) + '\n').left_out, Not(IsEmpty()));
            });
        }
    }
    EXPECT_EQ(pasted(row).snapshot.free_areas.at(0).by_order.at(10), 100U);
}

TEST(Paste, WatermarksAreJudgedFromAnExcerpt) {
    const std::string excerpt =
        "Node 0, zone   Normal\n  pages free     900\n        min      1000\n"
        "        low      1250\n        high     1500\n              high:  378\n"
        "Node 0, zone  Movable\n  pages free     0\n        min      32\n";
    EXPECT_THAT(findings_in(excerpt), ElementsAre("below-watermark"));
    EXPECT_THAT(findings_in(replaced(excerpt, "900", "9000")), IsEmpty());
    for (const auto* gap : {"[...]\n  pages", "And then:\n  pages"})
        EXPECT_THAT(findings_in(replaced(excerpt, "  pages", gap)), ElementsAre("below-watermark"));
    const auto whole = as_zoneinfo(example_machine(1, 3));
    EXPECT_THAT(error_of([&] {
                    pasted(replaced(whole, "    cpu: 2", "...\n    cpu: 9"), Zones::required);
                }),
                HasSubstr("left out"));
    EXPECT_THAT(error_of([&] { pasted(excerpt, Zones::required); }), HasSubstr("paste:7:"));
    const auto snapshot = pasted(excerpt).snapshot;
    EXPECT_EQ(parse_snapshot("", write_snapshot(snapshot)), snapshot);
}

TEST(Bundle, ASosreportGivesTheSameInEveryWrapping) {
    const Entries files = {
        {"sos/proc/zoneinfo", as_zoneinfo(example_machine(1, 4))},
        {"sos/proc/meminfo", "MemTotal:       67108864 kB\n"},
        {"sos/proc/sys/vm/min_free_kbytes", "777\n"},
        {"sos/sys/devices/system/cpu/isolated", "2-3\n"},
        {"sos/sys/devices/system/node/node0/cpulist", "0-3\n"},
        {"sos/sys/devices/system/node/node0/vmstat", "nr_free_pages 5\n"},
        {"sos/sos_commands/kernel/dmesg", evidence_file(1) + evidence_file(1)},
        {"sos/var/log/messages.1.gz", packed("raw", {{"m", evidence_file(1) + evidence_file(2)}})}};
    const Scratch folder;
    for (const auto& [name, text] : files)
        folder.write(name, text);
    const auto unpacked = opened(folder.path + "/sos");
    const auto& snapshot = unpacked.evidence.snapshot;
    EXPECT_EQ(unpacked.reports, 3U);
    EXPECT_EQ(opened(folder.path).evidence.snapshot, snapshot);
    auto as_written = files;
    for (auto& file : as_written)
        file.first.insert(0, "var/tmp/");
    EXPECT_EQ(std::tuple(cached_pages(snapshot), snapshot.page_size,
                         snapshot.sysctls.at("min_free_kbytes")),
              std::tuple(10U, 65536U, 777U));
    EXPECT_THAT(snapshot.vmstat, IsEmpty());
    for (const auto& bytes :
         {packed("a.tar.xz", files), packed("a.tar.bz2", as_written), packed("a.zip", files),
          packed("a.zip", {{"a.tgz", packed("a.tgz", files)}}),
          packed("a.tgz", {{"a.7z", packed("a.7z", files)}})}) {
        const auto archive = opened(folder.write("archive", bytes));
        EXPECT_EQ(archive.evidence.snapshot, snapshot);
        EXPECT_EQ(archive.reports, 3U);
    }
}

TEST(Bundle, SupportconfigsAndBugreportsHaveTheirFilesInsideOthers) {
    const Scratch folder;
    const auto proc =
        replaced(evidence_file(16), "admin@hazel:~\\$ cat (.*)", "------ A FILE ($1) ------");
    for (const auto& files :
         {Entries{{"scc/memory.txt", proc},
                  {"scc/boot.txt", evidence_file(4)},
                  {"scc/env.txt",
                   "# /etc/sysctl.conf\nvm.numa_stat = 0\n# /sbin/sysctl -a\nvm.numa_stat = 1\n"}},
          Entries{{"bugreport-x.txt", proc + "vm.numa_stat = 1\n" + evidence_file(5)},
                  {"FS/data/a", proc}}}) {
        const auto [evidence, reports] = opened(folder.write("a", packed("a.zip", files)));
        EXPECT_EQ(cached_pages(evidence.snapshot), 3087U);
        EXPECT_EQ(evidence.snapshot.sysctls.at("numa_stat"), 1U);
        EXPECT_EQ(reports, 1U);
    }
}

TEST(Bundle, TwoMachinesAreNotMixed) {
    const Scratch folder;
    const auto evidence =
        opened(folder.write("a",
                            packed("a.tgz", {{"b/vmstat", "oom_kill 5\n"},
                                             {"a/zoneinfo", as_zoneinfo(example_machine(1, 1))}})))
            .evidence;
    EXPECT_THAT(evidence.snapshot.vmstat, IsEmpty());
    EXPECT_THAT(evidence.left_out, ElementsAre("the vmstat in b/vmstat"));
}

TEST(Bundle, DamageAndExcessAreNamed) {
    const Scratch folder;
    auto tar =
        packed("a.tar", {{"buddyinfo", evidence_file(15)}, {"dmesg", std::string(9000, '\n')}});
    EXPECT_THAT(opened(folder.write("a", tar.substr(0, 5000))).evidence.left_out,
                Contains(HasSubstr("the rest of dmesg")));
    // A size of 8 GiB less one byte, in octal, and the header's sum to go with it.
    tar.replace(1024 + 124, 12, "77777777777 ").replace(1024 + 148, 8, 8, ' ');
    const auto header = std::string_view(tar).substr(1024, 512);
    tar.replace(1024 + 148, 6,
                fmt::format("{:06o}", std::accumulate(header.begin(), header.end(), 0)));
    EXPECT_THAT(error_of([&] { opened(folder.write("a", tar)); }), HasSubstr("more than 8 GiB"));

    LogsRead read;
    EXPECT_THAT(error_of([&] { read_logs(folder.write("a", "LPKSHHRH"), {}, read); }),
                HasSubstr("binary journal"));
    EXPECT_THAT(error_of([&] {
                    read_logs(folder.write("a", packed("a.tar", {{"etc/a", "b"}})), {}, read);
                }),
                HasSubstr("has no log"));
}

TEST(Bundle, ReportsPastThoseThatAreHeldAreNamed) {
    std::string log;
    for (int pid = 1; pid <= 20001; pid++)
        log += fmt::format("Out of memory: Killed process {} (a) total-vm:5kB\n", pid);
    const Scratch folder;
    EXPECT_EQ(opened(folder.write("dmesg", log)).reports, 20001U);
    const auto [evidence, reports] = opened(folder.path);
    EXPECT_EQ(reports, 20000U);
    EXPECT_THAT(evidence.left_out, ElementsAre(HasSubstr("from dmesg:20001 on")));
}

TEST(Bundle, ALogThatStartsWithZeroesIsNoEmptyTarFile) {
    const Scratch folder;
    EXPECT_EQ(opened(folder.write("a", std::string(50000, 0) + evidence_file(1))).reports, 1U);
}

TEST(Bundle, ALongLogInUtf16IsRead) {
    std::string wide = "\xff\xfe";
    for (const char c : std::string(200000, '\n') + evidence_file(1))
        wide += {c, '\0'};
    const Scratch folder;
    LogsRead read;
    std::uint64_t line = 0;
    read_logs(
        folder.write("a", packed("raw", {{"a", wide}})),
        [&](const MemoryReport& report) { line = report.line; }, read);
    EXPECT_EQ(line, 200001U);
}

}  // namespace
}  // namespace pagetune
