// SPDX-License-Identifier: GPL-2.0-only
#include "report/activity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "base/units.hpp"
#include "doctor/verdicts.hpp"
#include "report/clearing.hpp"
#include "report/json.hpp"
#include "report/pressure.hpp"
#include "report/stalls.hpp"
#include "report/state.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

std::string time_cell(std::uint64_t nanoseconds) {
    return format_nanoseconds(static_cast<double>(nanoseconds));
}

std::uint64_t count(const Counters& counters, std::string_view name) {
    return find_counter(counters, name).value_or(0);
}

std::uint64_t scanned_pages(const Activity& activity) {
    return count(activity.vmstat, "compact_migrate_scanned") +
           count(activity.vmstat, "compact_free_scanned");
}

Json ratio_json(std::uint64_t part, double whole) {
    return whole > 0 ? Json(ratio(part, whole)) : Json();
}

Json histogram_json(const Histogram& histogram) {
    Json buckets = Json::array();
    for (std::size_t bucket = 0; bucket < histogram.size(); bucket++)
        if (histogram[bucket] != 0)
            buckets.push_back({{"below_ns", 1ULL << bucket}, {"count", histogram[bucket]}});
    return buckets;
}

std::string histogram_table(const char* heading, const Histogram& histogram) {
    const auto used = [](std::uint64_t n) { return n != 0; };
    const std::size_t first = std::ranges::find_if(histogram, used) - histogram.begin();
    const std::size_t end =
        histogram.rend() - std::find_if(histogram.rbegin(), histogram.rend(), used);
    std::vector<Row> rows = {{heading, "COUNT", ""}};
    for (auto bucket = first; bucket < end; bucket++)
        rows.push_back({"< " + time_cell(1ULL << bucket), fmt::to_string(histogram[bucket]),
                        std::string(std::lround(std::ceil(40 * ratio(histogram[bucket],
                                                                     std::ranges::max(histogram)))),
                                    '#')});
    return rows.size() > 1 ? '\n' + format_table("rrl", rows) : "";
}

Report locks_part(const Observed& observed) {
    if (!observed.locks)
        return {{}, "Zone locks: not measurable.\n"};
    Records zones;
    for (const auto& zone : *observed.locks)
        zones.push_back({{"node", "NODE", zone.node},
                         {"zone", "ZONE", zone.zone},
                         {"list_waits", "LIST WAITS", zone.lists.count},
                         time_field("list_wait_ns", "TIME", zone.lists.nanoseconds),
                         {"direct_waits", "OTHER WAITS", zone.direct.count},
                         time_field("direct_wait_ns", "TIME", zone.direct.nanoseconds),
                         {"histogram", nullptr, histogram_json(zone.histogram)}});
    return {json_of(zones),
            zones.empty()
                ? "Zone locks: no wait was traced. The first waiter for a lock never is.\n"
                : "Waits for zone locks, to refill or flush a per-CPU list, and otherwise:\n" +
                      table_of(zones) +
                      histogram_table("WAIT", total_waits(*observed.locks).histogram)};
}

Records stalled_records(const CompactionDetail& detail) {
    Records processes;
    for (const auto& process : detail.stalled_tasks)
        processes.push_back({{"pid", "PID", process.pid},
                             {"name", "PROCESS", process.name},
                             {"stalls", "STALLS", process.stalls.count},
                             time_field("total_ns", "TOTAL", process.stalls.nanoseconds),
                             time_field("longest_ns", "LONGEST", process.longest_ns)});
    return processes;
}

Json detail_json(const CompactionDetail& detail) {
    Json json = detail.counts;
    json["histogram"] = histogram_json(detail.histogram);
    json["processes"] = json_of(stalled_records(detail));
    json["worst_blocks"] = Json::array();
    for (const auto& block : detail.blocks)
        json["worst_blocks"].push_back(
            {{"pfn", block.pfn}, {"rescans", block.rescans}, {"revisits", block.revisits}});
    return json;
}

Json compaction_json(const Activity& activity) {
    const auto stalls = count(activity.vmstat, "compact_stall");
    const auto successes = count(activity.vmstat, "compact_success");
    const auto moved = count(activity.vmstat, "pgmigrate_success");
    const auto& detail = activity.observed.compaction;
    return {{"stalls", stalls},
            {"successes", successes},
            {"success_rate", ratio_json(successes, static_cast<double>(stalls))},
            {"scanned_pages", scanned_pages(activity)},
            {"migrate_scanned_pages", count(activity.vmstat, "compact_migrate_scanned")},
            {"free_scanned_pages", count(activity.vmstat, "compact_free_scanned")},
            {"moved_pages", moved},
            {"scanned_per_moved", ratio_json(scanned_pages(activity), static_cast<double>(moved))},
            {"observer", detail ? detail_json(*detail) : Json()}};
}

std::string detail_text(const CompactionDetail& detail) {
    const auto& counts = detail.counts;
    if (count(counts, "runs") == 0)
        return "";
    auto text = wrap(
        fmt::format("In {}: {} scans began a block ({} of them a block of an earlier run), {} "
                    "resumed where the last had stopped, and {} went again over {}.",
                    plural(count(counts, "runs"), "run"), count(counts, "first_visits"),
                    count(counts, "revisits"), count(counts, "continuations"),
                    count(counts, "rescans"), plural(count(counts, "rescanned_pages"), "page")));
    if (const auto dropped = count(counts, "dropped_runs"); dropped != 0)
        text += fmt::format("Too many tasks compacted: {} runs were not followed.\n", dropped);
    return text + histogram_table("STALL", detail.histogram);
}

// What the settings counted meanwhile.
std::string settings_text(const Snapshot& counted) {
    std::string text;
    for (const auto& setting : settings())
        text += summary_text(setting, counted);
    return text.empty() ? "" : '\n' + text;
}

std::string compaction_text(const Activity& activity) {
    const auto stalls = count(activity.vmstat, "compact_stall");
    const auto moved = count(activity.vmstat, "pgmigrate_success");
    auto text = "Compaction: " + plural(stalls, "stall");
    if (stalls != 0)
        text += fmt::format(", {:.0f} % successful",
                            100 * ratio(count(activity.vmstat, "compact_success"), stalls));
    text += fmt::format("; {} scanned, {} moved", plural(scanned_pages(activity), "page"), moved);
    if (moved != 0)
        text += fmt::format(" ({:.1f} scanned for each)", ratio(scanned_pages(activity), moved));
    if (scanned_pages(activity) != 0)
        text += fmt::format(". The migration scanner read {}, and the free scanner {}",
                            count(activity.vmstat, "compact_migrate_scanned"),
                            count(activity.vmstat, "compact_free_scanned"));
    const auto& observed = activity.observed;
    return wrap(text + '.') +
           (observed.compaction
                ? detail_text(*observed.compaction)
                : wrap(fmt::format("Stall times and rescans are not measurable: {}.",
                                   observed.why_no_compaction)));
}

}  // namespace

Json verdict_json(const Verdict& verdict) {
    return {{"id", verdict.id}, {"text", verdict.text}, {"command", text_or_null(verdict.command)}};
}

std::string verdict_text(const Verdict& verdict) {
    return wrap(verdict.text, 2) +
           (verdict.command.empty() ? "" : fmt::format("  Next: {}\n", printable(verdict.command)));
}

Report stat_report(const Activity& activity, const std::vector<std::string>& program) {
    const auto allocated = sum_with_prefix(activity.vmstat, "pgalloc_");
    const auto freed = count(activity.vmstat, "pgfree");
    const auto seconds = activity.seconds.value_or(0);
    const auto memory = judge_memory(activity);
    const auto locks = judge_locks(activity, program);
    const auto compaction = judge_compaction(activity);
    const auto sufferer = judge_stalls(activity);
    const auto stalls = suffering_report(activity.suffering);
    const auto shortage = shortage_report(activity);
    const auto waits = locks_part(activity.observed);
    const auto& counted = activity.counted;
    Json switches = Json::object();
    for (const auto& [key, state] : counted.switches)
        switches[key] = switch_json(state);
    const Json json = {
        {"seconds", or_null(activity.seconds)},
        {"allocated_pages", allocated},
        {"freed_pages", freed},
        {"allocated_per_second", ratio_json(allocated, seconds)},
        {"freed_per_second", ratio_json(freed, seconds)},
        {"pressure", shortage.json},
        {"stalls", stalls.json},
        {"locks", waits.json},
        {"compaction", compaction_json(activity)},
        {"hugeclear", counted.hugeclear ? hugeclear_json(*counted.hugeclear) : Json()},
        {"switches", switches},
        {"verdicts",
         {{"memory", verdict_json(memory)},
          {"stalls", verdict_json(sufferer)},
          {"locks", verdict_json(locks)},
          {"compaction", verdict_json(compaction)}}}};

    const auto rate = [&](std::uint64_t pages) {
        return activity.seconds ? fmt::format("{:.0f}", ratio(pages, seconds)) : "";
    };
    return {json, fmt::format("{}, on the whole machine:\n{}\n{}\n{}\n{}\n{}{}\nVerdict:\n{}{}{}{}",
                              activity.seconds ? fmt::format("In {:.2f} s", seconds) : "Since boot",
                              format_table(
                                  "lrr", {{"", "PAGES", "PER SECOND"},
                                          {"allocated", fmt::to_string(allocated), rate(allocated)},
                                          {"freed", fmt::to_string(freed), rate(freed)}}),
                              shortage.text, stalls.text, waits.text, compaction_text(activity),
                              settings_text(counted), verdict_text(memory), verdict_text(sufferer),
                              verdict_text(locks), verdict_text(compaction))};
}

}  // namespace pagetune
