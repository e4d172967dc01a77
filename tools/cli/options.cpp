// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "client/state.hpp"
#include "doctor/explanation.hpp"
#include "jobs/stalls.hpp"
#include "jobs/survey.hpp"
#include "jobs/who.hpp"
#include "report/evidence.hpp"
#include "report/pagesets.hpp"
#include "system/logs.hpp"
#include "system/process_table.hpp"

namespace pagetune {

Options operator+(Options left, const Options& right) {
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

Options zone_options() {
    return {{"--node", "LIST", "Only these nodes, such as 0-1,3"},
            {"--zone", "NAMES", "Only these zones, such as Normal"}};
}

Options selection_options() {
    return zone_options() +
           Options{{"--cpus", "LIST", "A list, or all, isolated, housekeeping or local"}};
}

Options source_options() {
    return {
        {"--from", "PATH", "Read a saved text, folder, archive or snapshot; - is standard input"},
        {"--page-size", "SIZE", "The saved machine's page size, such as 64K"}};
}

Options dry_run_option() {
    return {{"--dry-run", nullptr, "Print before and after, and change nothing"}};
}

Options force_option(const char* permits) {
    return {{"--force", nullptr, permits}};
}

Options allow_large_option() {
    return {{"--allow-large", nullptr, "Permit lists that could hold over half of a zone"}};
}

Options candidate_option() {
    return {{"--candidate", "LIMITS", "Such as batch=63,high=16M; may be repeated", true}};
}

Options output_option() {
    return {{"--output", "FILE", "Write there; a reader never sees half of it"}};
}

bool given(const Arguments& arguments, std::string_view name) {
    return arguments.options.contains(name);
}

std::optional<std::string> text_option(const Arguments& arguments, std::string_view name) {
    const auto found = arguments.options.find(name);
    return found == arguments.options.end() ? std::nullopt : std::optional(found->second.back());
}

std::vector<std::string> text_options(const Arguments& arguments, std::string_view name) {
    return given(arguments, name) ? arguments.options.find(name)->second
                                  : std::vector<std::string>();
}

std::optional<std::uint64_t> number_option(const Arguments& arguments, std::string_view name,
                                           std::uint64_t least, std::uint64_t most) {
    const auto text = text_option(arguments, name);
    return text ? std::optional(parse_number(name, *text, least, most)) : std::nullopt;
}

std::optional<Milliseconds> duration_option(const Arguments& arguments, std::string_view name) {
    const auto text = text_option(arguments, name);
    return text ? std::optional(parse_duration(name, *text)) : std::nullopt;
}

Clock::time_point deadline_option(const Arguments& arguments, std::string_view name) {
    const auto duration = duration_option(arguments, name);
    return duration ? Clock::now() + *duration : Clock::time_point::max();
}

std::string suggestion(std::string_view word, const Words& valid) {
    const auto nearest = nearest_word(lower_case(word), valid);
    return is_misspelling(lower_case(word), nearest) ? "; did you mean " + quote(nearest) + "?"
                                                     : "";
}

std::string choice_word(const Arguments& arguments, std::size_t index,
                        const std::vector<std::string_view>& choices) {
    if (index >= arguments.words.size())
        return "";
    const auto& word = arguments.words[index];
    if (std::ranges::find(choices, word) == choices.end())
        throw Error(Exit::usage, "did not expect " + quote(word) + suggestion(word, choices),
                    fmt::format("Choose from {}.", fmt::join(choices, ", ")));
    return word;
}

void forbid(const Arguments& arguments, const std::vector<std::string_view>& names,
            std::string_view when) {
    for (const auto name : names)
        if (given(arguments, name))
            throw Error(Exit::usage, fmt::format("{} means nothing {}", name, when),
                        "Leave it out.");
}

Format format_of(const Arguments& arguments) {
    return given(arguments, "--json") ? Format::json : Format::text;
}

RequestFlags flags_of(const Arguments& arguments) {
    return {.force = given(arguments, "--force"), .dry_run = given(arguments, "--dry-run")};
}

std::optional<std::uint64_t> page_size_of(const Arguments& arguments) {
    const auto text = text_option(arguments, "--page-size");
    if (!text)
        return std::nullopt;
    const auto bytes = parse_bytes("--page-size", *text);
    if (!std::has_single_bit(bytes) || bytes < 4096 || bytes > 262144)
        throw Error(Exit::usage, fmt::format("--page-size: {} is not a page size", quote(*text)),
                    "Give a power of two from 4K to 256K.");
    return bytes;
}

Selection selection_of(const Arguments& arguments, const Snapshot& machine, Cpus among) {
    Selection selection{parse_nodes("--node", text_option(arguments, "--node").value_or("all")),
                        parse_zones("--zone", text_option(arguments, "--zone").value_or("all"))};
    parse_cpus("--cpus", text_option(arguments, "--cpus").value_or("all"), machine, selection,
               among);
    return selection;
}

Evidence evidence_of(const Arguments& arguments, const std::string& input, Wanted wanted) {
    wanted.page_size = page_size_of(arguments);
    auto evidence = read_evidence(input, wanted);
    remark(evidence_note(evidence));
    return evidence;
}

Snapshot snapshot_of(const Arguments& arguments, Detail detail, Zones zones) {
    if (const auto path = text_option(arguments, "--from"))
        return evidence_of(arguments, *path, {detail, zones}).snapshot;
    forbid(arguments, {"--page-size"}, "without --from");
    return read_live(detail);
}

Snapshot snapshot_with_account(const Arguments& arguments, bool with_names) {
    if (given(arguments, "--from"))
        return snapshot_of(arguments, Detail::everything);
    forbid(arguments, {"--page-size"}, "without --from");
    auto machine = with_names ? find_holders({}).machine : read_with_totals();
    add_history_and_pins(machine);
    return machine;
}

Evidence evidence_with_log(const Arguments& arguments, std::vector<ReportGroup>& groups,
                           Zones zones) {
    const auto group = [&](const MemoryReport& report) { add_to_groups(report, groups); };
    if (const auto input = text_option(arguments, "--from"))
        return evidence_of(arguments, *input, {.zones = zones, .reports = group});
    return {.snapshot = snapshot_with_account(arguments, false),
            .has_log = read_live_log(group).has_value()};
}

Snapshot module_snapshot_of(const Arguments& arguments) {
    if (!given(arguments, "--from")) {
        forbid(arguments, {"--page-size"}, "without --from");
        Netlink module;
        return read_live(module, Detail::counters);
    }
    auto snapshot = snapshot_of(arguments, Detail::counters, Zones::optional);
    if (snapshot.features.empty())
        throw Error(Exit::unavailable, "the saved files do not hold the module's state",
                    "Take a snapshot while the module is loaded.");
    return snapshot;
}

Survey survey_of(const Arguments& arguments, Snapshot machine, const Selection& where) {
    Survey survey{std::move(machine)};
    if (given(arguments, "--from"))
        survey.why_no_map = "saved files hold none";
    else
        add_map(survey, where);
    return survey;
}

Error feature_off(const Snapshot& snapshot, std::string_view name) {
    return {Exit::unavailable,
            why_off(snapshot, name).value_or(fmt::format("the snapshot tells nothing of {}", name)),
            "Run pagetune features to see what works here."};
}

std::string temporary_holder(const Arguments& arguments) {
    if (given(arguments, "--from"))
        return "";
    try {
        Netlink module;
        for (const auto& lease : read_leases(module))
            if (guards_settings(lease))
                return ", held by " + describe_process(lease.pid);
    } catch (const Error& error) {
        if (!is_module_gone(error))
            throw;
    }
    return "";
}

std::vector<Candidate> candidates_of(const Arguments& arguments, const Selection& where,
                                     const Snapshot& machine) {
    std::vector<Candidate> candidates = {{"present"}};
    for (const auto& text : text_options(arguments, "--candidate"))
        candidates.push_back(parse_candidate(text, where, machine.page_size));
    return candidates;
}

void deliver(const std::optional<std::string>& file, std::string_view text) {
    if (file && file != "-")
        replace_file(*file, text);
    else
        print(text);
}

void print(const Arguments& arguments, const Report& report) {
    print(render(report, format_of(arguments)));
}

Exit print_change(const Arguments& arguments, const ChangeResult& result) {
    print(limits_report(result, format_of(arguments)));
    return Exit::done;
}

}  // namespace pagetune
