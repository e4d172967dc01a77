// SPDX-License-Identifier: GPL-2.0-only
#include "report/explain.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/report_account.hpp"
#include "report/evidence.hpp"
#include "report/holders.hpp"
#include "report/json.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

constexpr auto json_opening = "{\"reports\": [\n";

Json trials_json(const Replay& replay) {
    Json zones = Json::array();
    for (const auto& trial : replay.zones)
        zones.push_back({{"node", trial.zone->node},
                         {"zone", trial.zone->name},
                         {"allowed", trial.allowed},
                         {"usable_kib", trial.usable},
                         {"needed_kib", trial.needed},
                         {"has_block", or_null(trial.has_block)}});
    return zones;
}

Json bytes_or_null(std::optional<std::uint64_t> kib) {
    return kib ? Json(*kib * 1024) : Json();
}

Json victims_json(const MemoryReport& report) {
    Json victims = Json::array();
    for (const auto& victim : report.victims)
        victims.push_back({{"name", victim.name},
                           {"pid", victim.pid},
                           {"bytes", bytes_or_null(resident_kib(victim))},
                           {"cgroup", text_or_null(victim.cgroup)}});
    return victims;
}

Json counters_json(const MemoryReport& report) {
    if (!report.page_kib || !has_totals(report))
        return {};
    const auto use = use_of_machine(report);
    Json counters = {{"anonymous", use.anonymous},
                     {"shared", use.shared},
                     {"cache", use.cache},
                     {"locked", use.locked},
                     {"slab", use.slab},
                     {"page tables and stacks", use.tables + use.stacks},
                     {"huge page pools", use.pools},
                     {"zram", use.zram},
                     {"balloon", use.balloon},
                     {"gpu", use.gpu},
                     {"per-CPU lists", use.lists},
                     {"free", use.free}};
    if (use.unaccounted)
        counters["unaccounted"] = *use.unaccounted;
    return counters;
}

std::string no_report_text(const LogsRead& read) {
    if (!read.left_out.empty())
        return "Not everything could be read, so a failure may have been missed.\n";
    if (read.lines == 0)
        return "The log is empty, so nothing was checked.\n";
    return fmt::format("No allocation failure, OOM kill or memory dump is in {}.\n",
                       plural(read.lines, "line"));
}

}  // namespace

std::string explain_text(const std::vector<ReportGroup>& groups, const LogsRead& read) {
    std::string text = groups.empty() ? no_report_text(read) : "";
    for (const auto& group : groups) {
        text += fmt::format("{}{}: {} ({})\n{}", text.empty() ? "" : "\n", name_of(group.kind),
                            name_of(group.cause), printable(group.place), wrap(group.message, 2));
        if (!group.uses.empty())
            text += wrap("Memory: " + group.uses, 2);
        if (group.count > 1)
            text += wrap(
                fmt::format("There are {} {}, the last in {}. {}", group.count,
                            group.likeness.empty()
                                ? "with this cause, not all of the same holder, cgroup or order"
                                : "like it",
                            group.last_place, list_names(group)),
                2);
        text += fmt::format("  Remedy: {}\n", printable(group.remedy));
    }
    return text + unread_note(read.left_out, read.passed_over);
}

std::string explain_json_item(const MemoryReport& report, bool is_first) {
    const auto analysis = analyse(report);
    const auto& replayed = analysis.replay;
    const auto& caller = analysis.caller;
    auto line = json_line(
        {{"kind", name_of(report.kind)},
         {"order", or_null(report.asked.order)},
         {"cause", name_of(replayed.cause)},
         {"free_pages", or_null(find_counter(report.dump.pages, "free"))},
         {"cached_pages", or_null(find_counter(report.dump.pages, "free_pcp"))},
         {"message", explain_failure(analysis)},
         {"remedy", remedy_for(analysis)},
         {"file", report.file},
         {"line", report.line},
         {"time", text_or_null(report.time)},
         {"task", text_or_null(report.task)},
         {"victim", report.victims.empty() ? Json() : Json(report.victims[0].name)},
         {"victims", victims_json(report)},
         {"panicked", report.panicked},
         {"caller", caller ? Json{{"function", caller->frame.function},
                                  {"module", text_or_null(caller->frame.module)}}
                           : Json()},
         {"harmless", analysis.is_harmless},
         {"cgroup", text_or_null(report.cgroup.path)},
         {"total_bytes", bytes_or_null(analysis.account.total_kib)},
         {"holders", holders_json(analysis.account)},
         {"page_size", replayed.page_size_assumed ? Json() : Json(replayed.page_kib * 1024)},
         {"lacks", text_or_null(replayed.lacks)},
         {"memory_kib", counters_json(report)},
         {"zones", trials_json(replayed)}});
    line.pop_back();
    return (is_first ? json_opening : ",\n") + line;
}

std::string explain_json_end(bool is_empty, const LogsRead& read) {
    return fmt::format("{}], \"lines\": {}, \"left_out\": {}, \"passed_over\": {}}}\n",
                       is_empty ? json_opening : "\n", read.lines, trim(json_line(read.left_out)),
                       trim(json_line(read.passed_over)));
}

}  // namespace pagetune
