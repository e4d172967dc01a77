// SPDX-License-Identifier: GPL-2.0-only
// libFuzzer targets for every parser. PAGETUNE_PARSER chooses one; without it, they are listed.
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "doctor/explanation.hpp"
#include "model/system_account.hpp"
#include "model/trial.hpp"
#include "parse/kernel_log.hpp"
#include "parse/proc_tables.hpp"
#include "parse/samples.hpp"
#include "parse/snapshot_file.hpp"
#include "parse/text_decoder.hpp"
#include "parse/zoneinfo.hpp"
#include "settings/table.hpp"

namespace pagetune {
namespace {

using Text = const std::string&;

void check(bool holds) {
    if (!holds)
        std::abort();
}

// What is accepted must be fit for use, and must survive being saved.
void use(const Snapshot& snapshot) {
    diagnose(snapshot);
    check(cached_pages(parse_snapshot("", write_snapshot(snapshot))) == cached_pages(snapshot));
}

std::string decoded(Text bytes) {
    TextDecoder decoder;
    const std::string text(decoder.read(bytes));
    return text + std::string(decoder.finish());
}

void read_log(Text text) {
    std::vector<ReportGroup> groups;
    LogReader reader("", [&](const MemoryReport& report) {
        groups.clear();
        add_to_groups(report, groups);
    });
    reader.read(text);
    reader.finish();
}

void read_paste(std::string text) {
    clean_paste(text);
    auto evidence = read_samples(group_sections(find_sections("", text)), true);
    auto& snapshot = evidence.snapshot;
    snapshot.memory = account_for(snapshot, evidence.facts);
    const auto& account = snapshot.memory.account;
    check(!account.is_whole || kib_of(account.holders) == account.total_kib);
    unchecked(snapshot);
    diagnose(snapshot);
}

const std::map<std::string, std::function<void(Text)>> targets = {
    {"log", [](Text text) { read_log(decoded(text)); }},
    {"paste", [](Text text) { read_paste(decoded(text)); }},
    {"zoneinfo", [](Text text) { use({.zones = parse_zoneinfo("", text).zones}); }},
    {"vmstat", [](Text text) { use({.vmstat = parse_counters("", text)}); }},
    {"buddyinfo", [](Text text) { use({.free_areas = parse_buddyinfo("", text)}); }},
    {"pagetypeinfo",
     [](Text text) { diagnose({.free_areas = sum_over_types(parse_pagetypeinfo("", text))}); }},
    {"snapshot", [](Text text) { use(parse_snapshot("", text)); }},
    {"profile", [](Text text) { write_profile(parse_profile("", text)); }},
    {"list",
     [](Text text) {
         const auto ids = parse_id_list(text);
         check(!ids || parse_id_list(format_id_list(*ids)) == ids);
     }},
    {"zones", [](Text text) { parse_zones("", text); }},
    {"size", [](Text text) { format_bytes(parse_bytes("", text)); }},
    {"duration", [](Text text) { check(parse_duration("", text).count() > 0); }},
    {"candidate", [](Text text) { parse_candidate(text, {}, 4096); }},
    {"text", [](Text text) { check(printable(text).find('\x1b') == std::string::npos); }},
};

}  // namespace
}  // namespace pagetune

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
    if (std::getenv("PAGETUNE_PARSER") != nullptr)
        return 0;
    for (const auto& target : pagetune::targets)
        std::puts(target.first.c_str());
    std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    static const auto& target = pagetune::targets.at(std::getenv("PAGETUNE_PARSER"));
    try {
        target(pagetune::plain_text({data, size}));
    } catch (const pagetune::Error&) {
        return 0;
    }
    return 0;
}
