// SPDX-License-Identifier: GPL-2.0-only
#include "system/saved.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "base/units.hpp"
#include "parse/samples.hpp"
#include "parse/snapshot_file.hpp"
#include "system/cpus.hpp"
#include "system/logs.hpp"

namespace pagetune {
namespace {

constexpr std::size_t most_kept = 2 * largest_file;
constexpr std::size_t largest_setting = 65536;
constexpr std::size_t most_notes = 12;

struct Candidate {
    std::string name;
    Role role = Role::loose;
    Samples samples;
};

struct Gathered {
    std::deque<std::string> texts;  // which the sections point into
    std::size_t kept = 0;
    std::vector<Candidate> candidates;
    std::map<Path, std::string> settings;
    std::optional<Snapshot> snapshot;
    std::vector<std::string> logs;
    std::vector<std::string> left_out;
    bool in_archive = false;
};

void count_kept(Gathered& gathered, std::size_t bytes) {
    if ((gathered.kept += bytes) > most_kept)
        throw Error(Exit::usage, "the files that matter in it are larger than 512 MiB together",
                    "Unpack it, and give those of one machine.");
}

// Nothing if it is too large. The log reader gets all of it.
std::optional<std::string> read_member(Member& member, std::size_t limit, LogReader* log) {
    std::optional<std::string> text = "";
    for (auto piece = member.next(); !piece.empty() && (text || log != nullptr);
         piece = member.next()) {
        if (log != nullptr)
            log->read(piece);
        if (text && text->size() + piece.size() > limit)
            text.reset();
        // Doubling would copy a large text twice over.
        if (text && text->size() + piece.size() > text->capacity())
            text->reserve(std::min(limit, 8 * (text->size() + piece.size())));
        if (text)
            *text += piece;
        else if (!member.in_archive)
            throw too_large(member.name);
    }
    if (log != nullptr)
        log->finish();
    return text;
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

void add_text(Gathered& gathered, const Member& member, Role role, std::string bytes) {
    auto& text = gathered.texts.emplace_back(plain_text(std::move(bytes)));
    Samples samples;
    if (const auto json = snapshot_in(text, member.in_archive); json && !gathered.snapshot) {
        gathered.snapshot = parse_snapshot(member.name, *json);
    } else if (json) {
        gathered.left_out.push_back("another snapshot in " + member.name);
    } else {
        clean_paste(text);
        samples = group_sections(find_sections(member.name, text));
    }
    if (samples.empty()) {
        if (role == Role::proc_file && !trim(text).empty() && contains(member.name, "info"))
            gathered.left_out.push_back(member.name + ", which is not what its name says");
        gathered.texts.pop_back();
        return;
    }
    count_kept(gathered, text.size());
    gathered.candidates.push_back({member.name, role, std::move(samples)});
}

Gathered gather(const Path& input, const Wanted& wanted) {
    Gathered gathered;
    std::error_code ignored;
    const bool is_folder = is_directory(input, ignored);
    bool has_reports = false;
    BundleLogs logs([&](const MemoryReport& report) {
        has_reports = true;
        wanted.reports(report);
    });
    // A folder that has its files by name may have anything beside them.
    const auto wants = [&](Role role) {
        const auto named = [](const Candidate& each) {
            return each.role == Role::proc_file && each.samples.begin()->first->stands_alone;
        };
        if (role == Role::loose && is_folder && std::ranges::any_of(gathered.candidates, named))
            return static_cast<bool>(wanted.reports);
        return role != Role::none && (role != Role::log || wanted.reports);
    };
    const auto damage = visit_bundle(input, wants, [&](Member& member, Role role) {
        gathered.in_archive |= member.in_archive;
        has_reports = false;
        std::optional<LogReader> log;
        if (wanted.reports && (role == Role::log || role == Role::loose))
            log.emplace(logs.next_file(member.name));
        const auto limit = role == Role::log       ? 0
                           : role == Role::setting ? largest_setting
                                                   : largest_file;
        auto text = read_member(member, limit, log ? &*log : nullptr);
        if (log && (has_reports || (role == Role::log && log->lines() > 0)))
            gathered.logs.push_back(member.name);
        if (text && role == Role::setting) {
            count_kept(gathered, text->size() + member.name.size());
            gathered.settings["/" + member.name] = *text;
        } else if (text && role != Role::log) {
            add_text(gathered, member, role, std::move(*text));
        } else if (role != Role::log) {
            gathered.left_out.push_back(member.name + ", which is too large");
        }
    });
    std::ranges::copy(damage, std::back_inserter(gathered.left_out));
    return gathered;
}

// Each format comes from one file, and all from one machine. Returns that machine's root.
Path choose(Gathered& gathered, Samples& chosen) {
    std::ranges::stable_sort(gathered.candidates, {}, [](const Candidate& each) {
        return std::tuple(!each.samples.begin()->first->stands_alone, each.role,
                          root_of(each.name).string().size(), each.samples.begin()->first,
                          each.name);
    });
    const auto root_for = [&](const Candidate& each) {
        return gathered.in_archive ? root_of(each.name) : "";
    };
    auto root = gathered.candidates.empty() ? "" : root_for(gathered.candidates[0]);
    for (auto& candidate : gathered.candidates)
        for (auto& [format, sections] : candidate.samples) {
            const bool same_machine = root_for(candidate) == root;
            if (same_machine && !chosen.contains(format))
                chosen[format] = std::move(sections);
            else if (format->stands_alone)
                gathered.left_out.push_back(fmt::format(
                    "{} {} in {}", same_machine ? "another" : "the", format->name, candidate.name));
        }
    return root;
}

void add_settings(const Path& input, Gathered& gathered, const Path& root, Snapshot& snapshot) {
    std::error_code ignored;
    const bool is_folder = is_directory(input, ignored);
    const auto top = is_folder ? input / root : "/" / root;
    const Host host{.proc = is_folder && !path_exists(top / "proc") ? top : top / "proc",
                    .sys = top / "sys",
                    .files = is_folder ? Tree() : Tree(std::move(gathered.settings))};
    snapshot.topology = read_topology(host.sys, host.files);
    add_single_values(host, snapshot);
}

void check_enough(const Path& input, const Wanted& wanted, const Evidence& evidence) {
    const auto& snapshot = evidence.snapshot;
    const bool has_some = !snapshot.partial_zones.empty() || !snapshot.free_areas.empty() ||
                          !snapshot.vmstat.empty() || !snapshot.features.empty() ||
                          evidence.has_log || wanted.pools;
    if (!snapshot.zones.empty() || (wanted.zones == Zones::optional && has_some))
        return;
    auto cause =
        fmt::format("{} has no zoneinfo{}", input_name(input),
                    wanted.zones == Zones::optional ? ", buddyinfo, pagetypeinfo or vmstat" : "");
    if (!evidence.found.empty())
        cause += "; it has " + evidence.found[0];
    if (!evidence.left_out.empty())
        cause += "; left out is " + evidence.left_out[0];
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

void shorten(std::vector<std::string>& notes) {
    if (const auto count = notes.size(); count > most_notes) {
        notes.resize(most_notes);
        notes.push_back(fmt::format("{} more", count - most_notes));
    }
}

}  // namespace

Evidence read_evidence(const Path& input, const Wanted& wanted) {
    auto gathered = gather(input, wanted);
    Samples chosen;
    const auto root = choose(gathered, chosen);
    const bool has_texts = !chosen.empty() && chosen.begin()->first->stands_alone;
    Evidence evidence;
    if (gathered.snapshot && !has_texts) {
        evidence.snapshot = std::move(*gathered.snapshot);
    } else {
        if (wanted.detail == Detail::pagesets)
            std::erase_if(chosen, [](const auto& each) {
                return each.first->stands_alone && each.first->name != "zoneinfo";
            });
        evidence = read_samples(chosen, wanted.zones == Zones::optional);
        add_settings(input, gathered, root, evidence.snapshot);
        if (gathered.snapshot)
            evidence.left_out.emplace_back("a snapshot");
    }
    evidence.has_log = !gathered.logs.empty();
    for (const auto& name : gathered.logs)
        evidence.found.push_back("a log in " + name);
    std::ranges::move(gathered.left_out, std::back_inserter(evidence.left_out));
    shorten(evidence.found);
    shorten(evidence.left_out);
    check_enough(input, wanted, evidence);
    apply_page_size(input, wanted.page_size, evidence.snapshot);
    if (evidence.series && !evidence.snapshot.page_size_assumed)
        for (auto* sample : {&evidence.series->first, &evidence.series->last})
            apply_page_size(input, evidence.snapshot.page_size, *sample);
    return evidence;
}

}  // namespace pagetune
