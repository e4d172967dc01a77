// SPDX-License-Identifier: GPL-2.0-only
#include "report/experiments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "base/text.hpp"
#include "model/drift.hpp"
#include "report/json.hpp"
#include "report/pagesets.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

// An infinite margin becomes null.
Json estimate_json(const Estimate& value) {
    return {{"mean", value.mean}, {"margin", value.margin}};
}

std::string estimate_cell(const Estimate& value, int decimals) {
    const auto mean = fmt::format("{:.{}f}", value.mean, decimals);
    return std::isinf(value.margin) ? mean
                                    : fmt::format("{} +-{:.{}f}", mean, value.margin, decimals);
}

std::string conclusion(const std::vector<Candidate>& candidates) {
    const auto comparisons = candidates.size() - 1;
    const auto winner = find_winner(candidates);
    std::vector<std::string> others;
    for (std::size_t index = 1; index < candidates.size(); index++) {
        const int order = compare(candidates[index], candidates[winner.value_or(0)], comparisons);
        if (winner ? index != *winner && order == 0 : order > 0)
            others.push_back(candidates[index].name);
    }
    if (!winner && others.empty())
        return "Result: no difference. No candidate differs significantly from the present "
               "settings.";
    if (!winner)
        return fmt::format("Result: no winner. Slower than the present settings: {}.",
                           fmt::join(others, "; "));

    const auto gap = difference(candidates[*winner], candidates[0], comparisons);
    const auto present =
        estimate_of(candidates[0], [](const RunTimes& run) { return run.elapsed; }).mean;
    return fmt::format(
               "Result: the winner is {}, which takes {:.1f} % +-{:.1f} less time than the "
               "present settings.",
               candidates[*winner].name, -100 * ratio(gap.mean, present),
               100 * ratio(gap.margin, present)) +
           (others.empty() ? ""
                           : fmt::format(" It cannot be told from: {}.", fmt::join(others, "; ")));
}

// What was cut short or could not be measured, and what becomes of the winner.
std::string note_on(const TrialResult& result, const std::optional<std::string>& file) {
    std::string note;
    if (result.candidates[0].runs.size() < result.wanted_rounds)
        note += "It was stopped early. ";
    if (result.repeated_runs > 0)
        note += fmt::format("It repeated {} that a stop had disturbed. ",
                            plural(result.repeated_runs, "run"));
    if (result.why_no_waits)
        note += fmt::format("Lock waits are not measurable: {}. ", *result.why_no_waits);
    if (file)
        note += find_winner(result.candidates) ? fmt::format("The winner goes to {}.", *file)
                                               : "No profile is written.";
    return std::string(trim(note));
}

// A line for each setting beside the limits.
std::string other_changes(const Candidate& candidate, const Snapshot& machine) {
    auto profile = profile_of(candidate);
    // A trial detaches no hook that is kept.
    profile.attach.merge(profile_of(machine).attach);
    std::string text;
    for (const auto& drift : find_drift(profile, machine, machine))
        if (drift.setting != "override")
            text += change_line(drift.setting, drift.actual, drift.wanted);
    return text;
}

}  // namespace

std::string bench_report(const std::vector<BenchResult>& results, Format format) {
    Json list = Json::array();
    std::vector<Row> rows = {
        {"CPUS", "ORDER", "OUTSTANDING", "SETTINGS", "NS PER PAGE", "TRIPS PER 1000"}};
    for (const auto& [shape, settings, runs] : results) {
        std::vector<double> times;
        std::vector<double> trips;
        for (const auto& run : runs) {
            times.push_back(ratio(run.nanoseconds, run.pages));
            trips.push_back(1000 * ratio(run.trips, run.pages));
        }
        list.push_back({{"cpus", shape.cpus},
                        {"order", shape.order},
                        {"outstanding", shape.outstanding},
                        {"settings", settings},
                        {"runs", runs.size()},
                        {"ns_per_page", estimate_json(estimate(times))},
                        {"trips_per_1000_pages", estimate(trips).mean}});
        rows.push_back({abbreviate_id_list(shape.cpus), fmt::to_string(shape.order),
                        fmt::to_string(shape.outstanding), settings,
                        estimate_cell(estimate(times), 1),
                        fmt::format("{:.2f}", estimate(trips).mean)});
    }
    if (format == Format::json)
        return json_document({{"results", list}});
    return format_table("lrrlrr", rows) +
           "Each page is allocated and freed. +- is the 95 % confidence interval.\n";
}

std::string trial_report(const TrialResult& result, const std::optional<std::string>& file,
                         Format format) {
    const auto& candidates = result.candidates;
    const auto note = note_on(result, file);
    Json list = Json::array();
    std::vector<Row> rows = {{"SETTINGS", "ELAPSED S", "USER S", "SYSTEM S", "LOCK WAITS"}};
    for (const auto& candidate : candidates) {
        const auto of = [&](double (*pick)(const RunTimes&)) {
            return estimate_of(candidate, pick);
        };
        const auto elapsed = of([](const RunTimes& run) { return run.elapsed; });
        const auto user = of([](const RunTimes& run) { return run.user; });
        const auto system = of([](const RunTimes& run) { return run.system; });
        const auto waits = of([](const RunTimes& run) { return run.lock_waits.value_or(0); });
        const auto waited = of([](const RunTimes& run) { return run.lock_wait_time.value_or(0); });
        const bool has_waits = candidate.runs.at(0).lock_waits.has_value();
        const int order = compare(candidate, candidates[0], candidates.size() - 1);
        list.push_back({{"name", candidate.name},
                        {"elapsed_seconds", estimate_json(elapsed)},
                        {"user_seconds", estimate_json(user)},
                        {"system_seconds", estimate_json(system)},
                        {"lock_waits", has_waits ? estimate_json(waits) : Json()},
                        {"lock_wait_seconds", has_waits ? estimate_json(waited) : Json()},
                        {"versus_present", order < 0   ? "faster"
                                           : order > 0 ? "slower"
                                                       : "same"}});
        rows.push_back({candidate.name, estimate_cell(elapsed, 3), estimate_cell(user, 2),
                        estimate_cell(system, 2), has_waits ? estimate_cell(waits, 0) : ""});
    }
    const auto winner = find_winner(candidates);
    const auto runs = candidates[0].runs.size();
    if (format == Format::json)
        return json_document({{"runs", runs},
                              {"candidates", list},
                              {"winner", winner ? Json(candidates[*winner].name) : Json()},
                              {"verdict", conclusion(candidates)},
                              {"note", note}});
    return format_table("lrrrr", rows) +
           wrap(fmt::format("{} of each; +- is the 95 % confidence interval. {}",
                            plural(runs, "run"), note)) +
           '\n' + wrap(conclusion(candidates));
}

std::string candidates_report(const std::vector<Candidate>& candidates, const Snapshot& before,
                              Format format) {
    Json list = Json::array();
    std::string text;
    for (std::size_t index = 1; index < candidates.size(); index++) {
        const auto& candidate = candidates[index];
        const auto others = other_changes(candidate, before);
        list.push_back({{"name", candidate.name}, {"after", pagesets_json(candidate.preview)}});
        const auto table = limit_changes_table(before, candidate.preview);
        text += fmt::format("{}:\n{}{}\n", printable(candidate.name),
                            table.empty() ? "No limit would change.\n" : table, others);
    }
    if (format == Format::json)
        return json_document(
            {{"dry_run", true}, {"before", pagesets_json(before)}, {"candidates", list}});
    return text + dry_run_note(true);
}

}  // namespace pagetune
