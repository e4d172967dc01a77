// SPDX-License-Identifier: GPL-2.0-only
#include "system/saved.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/system_account.hpp"
#include "parse/samples.hpp"
#include "parse/snapshot_file.hpp"
#include "system/contents.hpp"
#include "system/cpus.hpp"
#include "system/folder.hpp"
#include "system/logs.hpp"
#include "system/machine_roots.hpp"
#include "system/memory_facts.hpp"

namespace pagetune {
namespace {

constexpr std::size_t max_kept = 2 * largest_file;
constexpr std::size_t max_reports_held = 20000;

struct Candidate {
    std::string name;
    Role role = Role::loose;
    Samples samples;
};

struct Gathered {
    Contents contents;
    std::deque<std::string> texts;  // which the sections point into
    std::size_t kept = 0;
    std::vector<Candidate> candidates;
    std::map<Path, std::string> settings;
    std::map<std::string, Snapshot> snapshots;
    // By file. They wait until it is known which machine is judged.
    std::map<std::string, std::vector<MemoryReport>> reports;
    std::size_t reports_held = 0;
    std::vector<std::string> left_out;
    bool is_whole = true;
};

// For what may hide a finding.
void leave_unread(Gathered& gathered, std::string note) {
    gathered.left_out.push_back(std::move(note));
    gathered.is_whole = false;
}

// A shell prompt may stand above a snapshot. The journal's JSON is none.
std::optional<std::string_view> snapshot_in(std::string_view text, bool must_say_so) {
    if (!contains(text, "{"))
        return std::nullopt;
    const auto brace = trim(text).starts_with('{') ? 0 : text.find("\n{");
    const bool is_one = brace != std::string::npos &&
                        (contains(text, "pagetune-snapshot") ||
                         (brace == 0 && !must_say_so && !contains(text, "\"MESSAGE\"")));
    return is_one ? std::optional(text.substr(brace)) : std::nullopt;
}

void add_text(Gathered& gathered, SavedText& saved) {
    if (const auto json = snapshot_in(saved.text, saved.in_bundle)) {
        gathered.snapshots.emplace(saved.name, parse_snapshot(saved.name, *json));
        gathered.kept += json->size();
        return;
    }
    clean_paste(saved.text);
    const auto& text = gathered.texts.emplace_back(std::move(saved.text));
    auto samples = group_sections(find_sections(saved.name, text));
    if (samples.empty()) {
        if (saved.role == Role::proc_file && !trim(text).empty() && contains(saved.name, "info"))
            gathered.left_out.push_back(saved.name + ", which is not what its name says");
        gathered.texts.pop_back();
        return;
    }
    gathered.kept += text.size();
    gathered.candidates.push_back({saved.name, saved.role, std::move(samples)});
}

void take_text(Gathered& gathered, SavedText saved) {
    try {
        if (saved.role == Role::setting) {
            gathered.kept += saved.text.size() + saved.name.size();
            gathered.settings["/" + saved.name] = std::move(saved.text);
        } else {
            add_text(gathered, saved);
        }
    } catch (const Error& error) {
        if (!saved.in_bundle)
            throw;
        leave_unread(gathered, fmt::format("{} ({})", saved.name, error.what()));
    }
    if (gathered.kept > max_kept)
        throw Error(Exit::usage, "the files that matter in it are larger than 512 MiB together",
                    "Unpack it, and give those of one machine.");
}

void hold_report(Gathered& gathered, const MemoryReport& report) {
    if (gathered.reports_held++ < max_reports_held)
        gathered.reports[report.file].push_back(report);
    else if (gathered.reports_held == max_reports_held + 1)
        leave_unread(gathered, fmt::format("the reports past the first 20,000, from {}:{} on",
                                           report.file, report.line));
}

// A link stands for a copy of its target: two machines' files may be one, where they are alike.
void copy_to_link(Gathered& gathered, const std::string& name, const std::string& target) {
    const auto role = role_of(name);
    if (const auto setting = gathered.settings.find("/" + target);
        role == Role::setting && setting != gathered.settings.end())
        gathered.settings["/" + name] = setting->second;
    const auto found = std::ranges::find(gathered.candidates, target, &Candidate::name);
    if (role != Role::proc_file || found == gathered.candidates.end())
        return;
    // A loose target only holds the content, and its folder is no machine.
    if (found->role == Role::loose)
        *found = {name, role, std::move(found->samples)};
    else if (root_of(name) != root_of(target))
        gathered.candidates.push_back({name, role, found->samples});
}

Gathered gather(const Path& input, const Wanted& wanted) {
    Gathered gathered;
    // One file is of one machine.
    const ReportSink reports = [&](const MemoryReport& report) {
        if (report.file == input_name(input))
            wanted.reports(report);
        else
            hold_report(gathered, report);
    };
    gathered.contents =
        read_contents(input, wanted.reports ? reports : nullptr,
                      [&](SavedText saved) { take_text(gathered, std::move(saved)); });
    for (const auto& note : gathered.contents.left_out)
        leave_unread(gathered, note);
    for (const auto& [name, target] : gathered.contents.links)
        copy_to_link(gathered, name, target);
    return gathered;
}

bool is_evidence(const Candidate& candidate) {
    return candidate.samples.begin()->first->stands_alone;
}

// Each format comes from one file, and all from one machine. Returns that machine's root.
Path choose(Gathered& gathered, Samples& chosen) {
    std::ranges::stable_sort(gathered.candidates, {}, [](const Candidate& each) {
        const auto root = root_of(each.name).string();
        return std::tuple(!is_evidence(each), each.role, root.size(), each.samples.begin()->first,
                          each.name);
    });
    auto root = gathered.candidates.empty() ? "" : root_of(gathered.candidates[0].name);
    for (auto& candidate : gathered.candidates)
        for (auto& [format, sections] : candidate.samples) {
            const bool same_machine = root_of(candidate.name) == root;
            if (same_machine && !chosen.contains(format))
                chosen[format] = std::move(sections);
            else if (format->stands_alone ? same_machine : format->names_holders)
                gathered.left_out.push_back(
                    fmt::format("another {} in {}", format->name, candidate.name));
            else if (format->stands_alone)
                leave_unread(gathered, fmt::format("the {} in {}", format->name, candidate.name));
        }
    return root;
}

void add_settings(const Path& input, Gathered& gathered, const Path& root, Evidence& evidence) {
    if (!gathered.contents.is_bundle)
        return;
    const bool live = is_live(input / root);
    const auto top = live ? input / root : "/" / root;
    const auto files = live ? Tree() : Tree(std::move(gathered.settings));
    // It may be a copy of /proc alone.
    const bool has_proc = !files.subfolders(top / "proc").empty();
    const Host host{.proc = has_proc ? top / "proc" : top, .sys = top / "sys", .files = files};
    evidence.snapshot.topology = read_topology(host.sys, host.files);
    add_single_values(host, evidence.snapshot);
    add_small_facts(host, evidence.facts);
}

// `taken` is the name of the one that is judged, if any.
void leave_other_snapshots(Gathered& gathered, const std::string& taken, const Path& root) {
    for (const auto& [name, snapshot] : gathered.snapshots) {
        const auto note = fmt::format("{} snapshot in {}", taken.empty() ? "the" : "another", name);
        if (root_of(name) != root)
            leave_unread(gathered, note);
        else if (name != taken)
            gathered.left_out.push_back(note);
    }
}

// Passes on the reports of the machine at `root`, and of no other.
void add_logs(Gathered& gathered, const Path& root, const ReportSink& sink, Evidence& evidence) {
    std::set<Path> machines;
    for (const auto& candidate : gathered.candidates)
        if (is_evidence(candidate))
            machines.insert(root_of(candidate.name));
    for (const auto& [name, snapshot] : gathered.snapshots)
        machines.insert(root_of(name));
    if (!gathered.candidates.empty())
        machines.insert(root);
    std::set<std::string> linked;
    for (const auto& [name, target] : gathered.contents.links)
        if (role_of(name) == Role::log && is_log_of(name, root, machines))
            linked.insert(target);

    const auto once = without_repeats(sink);
    for (const auto& [name, log] : gathered.contents.logs) {
        if (!log.has_reports && (!log.is_log || log.lines == 0))
            continue;
        if (!linked.contains(name) && !is_log_of(name, root, machines)) {
            leave_unread(gathered,
                         fmt::format("the log in {}, which may be another machine's", name));
            continue;
        }
        evidence.has_log = true;
        evidence.found.push_back("a log in " + name);
        std::ranges::for_each(gathered.reports[name], std::cref(once));
    }
}

void check_enough(const Path& input, const Wanted& wanted, const Evidence& evidence) {
    const auto& snapshot = evidence.snapshot;
    const bool has_some = !snapshot.partial_zones.empty() || !snapshot.free_areas.empty() ||
                          !snapshot.vmstat.empty() || !snapshot.features.empty() ||
                          evidence.has_log || wanted.pools || wanted.holders ||
                          !snapshot.memory.account.holders.empty();
    if (!snapshot.zones.empty() || (wanted.zones == Zones::optional && has_some))
        return;
    auto cause = fmt::format("{} has no zoneinfo{}", input_name(input),
                             wanted.zones == Zones::optional
                                 ? ", buddyinfo, pagetypeinfo, vmstat, meminfo or slabinfo"
                                 : "");
    if (!evidence.found.empty())
        cause += "; it has " + evidence.found[0];
    if (!evidence.left_out.empty())
        cause += "; left out is " + evidence.left_out[0];
    else if (!evidence.passed_over.empty())
        cause += "; passed over is " + evidence.passed_over[0];
    throw Error(Exit::usage, cause,
                "Save /proc/zoneinfo, or run pagetune snapshot on that machine. For a kernel log, "
                "use pagetune explain.");
}

void apply_page_size(const Path& input, std::optional<std::uint64_t> page_size,
                     Snapshot& snapshot) {
    if (page_size && !snapshot.page_size_assumed && page_size != snapshot.page_size)
        throw Error(Exit::usage,
                    fmt::format("{} is from a machine with pages of {}", input_name(input),
                                format_bytes(snapshot.page_size)),
                    "Leave out --page-size.");
    snapshot.page_size = page_size.value_or(snapshot.page_size);
    snapshot.page_size_assumed &= !page_size;
}

}  // namespace

Evidence read_evidence(const Path& input, const Wanted& wanted) {
    auto gathered = gather(input, wanted);
    Samples chosen;
    auto root = choose(gathered, chosen);
    const bool has_texts = !chosen.empty() && chosen.begin()->first->stands_alone;
    Evidence evidence;
    const bool is_snapshot = !gathered.snapshots.empty() && !has_texts;
    if (is_snapshot) {
        auto& [name, snapshot] = *gathered.snapshots.begin();
        evidence.snapshot = std::move(snapshot);
        root = root_of(name);
        leave_other_snapshots(gathered, name, root);
    } else {
        if (wanted.detail == Detail::pagesets)
            std::erase_if(chosen, [](const auto& each) {
                return each.first->stands_alone && each.first->name != "zoneinfo";
            });
        evidence = read_samples(chosen, wanted.zones == Zones::optional);
        add_settings(input, gathered, root, evidence);
        leave_other_snapshots(gathered, "", root);
    }
    add_logs(gathered, root, wanted.reports, evidence);
    std::ranges::move(gathered.left_out, std::back_inserter(evidence.left_out));
    evidence.passed_over = std::move(gathered.contents.passed_over);
    evidence.is_whole = gathered.is_whole;
    apply_page_size(input, wanted.page_size, evidence.snapshot);
    if (!is_snapshot)
        evidence.snapshot.memory = account_for(evidence.snapshot, evidence.facts);
    check_enough(input, wanted, evidence);
    if (evidence.series && !evidence.snapshot.page_size_assumed)
        for (auto* sample : {&evidence.series->first, &evidence.series->last})
            apply_page_size(input, evidence.snapshot.page_size, *sample);
    return evidence;
}

}  // namespace pagetune
