// SPDX-License-Identifier: GPL-2.0-only
#include "system/contents.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "parse/text_decoder.hpp"
#include "system/folder.hpp"
#include "system/journal.hpp"

namespace pagetune {
namespace {

constexpr std::size_t largest_setting = 65536;

struct Pass {
    const ReportSink& reports;
    const TextSink& texts;
    Listing listing;
    Contents contents;
};

// Any file may turn out to be an archive, but a machine's tree has too many to open for nothing.
bool is_wanted(const Pass& pass, const std::string& name) {
    return pass.reports || role_of(name) != Role::other;
}

bool gives_text(Role role) {
    return role != Role::log && role != Role::other;
}

// `reason` follows the name.
void note_unread(Pass& pass, const std::string& name, const std::string& reason) {
    const bool matters = !pass.listing.is_bundle || may_be_log(name);
    (matters ? pass.contents.left_out : pass.contents.passed_over).push_back(name + reason);
}

LogReader reader_for(Pass& pass, const std::string& name) {
    return {name, [&pass](const MemoryReport& report) {
                pass.contents.logs[report.file].has_reports = true;
                pass.reports(report);
            }};
}

void finish_log(Pass& pass, const std::string& name, LogReader& reader, bool is_log) {
    reader.finish();
    auto& log = pass.contents.logs[name];
    log.lines += reader.lines();
    log.is_log = is_log;
}

void search_journal(Pass& pass, const std::string& name, Bytes& bytes) {
    auto reader = reader_for(pass, name);
    const auto problem = read_journal(bytes, [&](std::string_view line) { reader.read(line); });
    finish_log(pass, name, reader, true);
    if (!problem.empty())
        pass.contents.left_out.push_back(fmt::format(
            "{}the binary journal {} ({})", reader.lines() > 0 ? "some of " : "", name, problem));
}

// Whether it still fits.
bool append_within(std::string& text, std::string_view piece, std::size_t limit) {
    const auto size = text.size() + piece.size();
    if (size > limit)
        return false;
    // Doubling would copy a large text twice over.
    if (size > text.capacity())
        text.reserve(std::min(limit, 8 * size));
    text += piece;
    return true;
}

void read_text(Pass& pass, const std::string& name, Role role, Bytes& bytes) {
    const bool searches = pass.reports && role != Role::setting;
    bool keeps = pass.texts && gives_text(role);
    const auto limit = role == Role::setting ? largest_setting : largest_file;
    auto reader = reader_for(pass, name);
    TextDecoder decoder;
    std::string text;
    std::error_code error;
    if (const auto size = keeps ? file_size(bytes.file(), error) : 0; !error && size <= limit)
        text.reserve(size);
    for (bool ended = false; !ended && (searches || keeps);) {
        const auto raw = bytes.next();
        ended = raw.empty();
        const auto piece = ended ? decoder.finish() : decoder.read(raw);
        if (searches)
            reader.read(piece);
        if (keeps && !append_within(text, piece, limit)) {
            if (!pass.listing.is_bundle)
                throw too_large(name);
            pass.contents.left_out.push_back(name +
                                             ", which is too large to search for /proc files");
            keeps = false;
        }
    }
    if (searches)
        finish_log(pass, name, reader, role == Role::log);
    if (keeps && !text.empty())
        pass.texts({name, role, pass.listing.is_bundle, std::move(text)});
}

void visit_member(Pass& pass, const std::string& name, Bytes& bytes) {
    const auto role = pass.listing.is_bundle ? role_of(name) : Role::loose;
    if (!pass.reports && (!gives_text(role) || is_journal(bytes.peek())))
        return;
    if (is_journal(bytes.peek()))
        return search_journal(pass, name, bytes);
    Utf8Decoder utf8;
    const auto start = utf8.decode(bytes.peek());
    if (!is_text(start)) {
        note_unread(pass, name, ", which is neither text nor a known kind of archive");
        // A dump of a console's buffer still has reports between its other bytes.
        if (pass.listing.is_bundle && !may_be_log(name))
            return;
    } else if (contains(start, "\nContent-Transfer-Encoding: base64")) {
        note_unread(pass, name, ", where it is mail in base64");
    }
    read_text(pass, name, role, bytes);
}

// A link that leaves a folder is not followed: it leads to this machine's files, and from an
// archive to nothing.
void add_links(Pass& pass) {
    for (const auto& [name, written] : pass.listing.links) {
        if (!is_wanted(pass, name))
            continue;
        const auto target = follow_link(pass.listing, name);
        const auto role = role_of(name);
        if (!target) {
            note_unread(pass, name, ", a link to something that is not inside");
        } else if (pass.texts && role == Role::proc_file && !gives_text(role_of(*target))) {
            note_unread(pass, name, fmt::format(", a link to {}", *target));
        } else {
            pass.contents.links[name] = *target;
            if (role == Role::log && pass.contents.logs.contains(*target))
                pass.contents.logs[*target].is_log = true;
        }
    }
}

std::vector<std::string> live_patterns_for(const Pass& pass) {
    auto patterns = pass.texts ? patterns_of(Role::proc_file) : std::vector<std::string>();
    if (pass.reports)
        std::ranges::move(patterns_of(Role::log), std::back_inserter(patterns));
    return patterns;
}

}  // namespace

Contents read_contents(const Path& input, const ReportSink& reports, const TextSink& texts) {
    Pass pass{reports, texts};
    const MemberVisitor visitor{
        [&](const std::string& name) { return is_wanted(pass, name); },
        [&](const std::string& name, Bytes& bytes) { visit_member(pass, name, bytes); }};
    std::error_code ignored;
    if (input != "-" && is_directory(input, ignored))
        visit_folder(input, live_patterns_for(pass), visitor, pass.listing);
    else
        visit_file(input, visitor, pass.listing);

    add_links(pass);
    for (const auto& [name, reason] : pass.listing.skipped)
        if (is_wanted(pass, name))
            note_unread(pass, name, reason);
    auto& contents = pass.contents;
    contents.is_bundle = pass.listing.is_bundle;
    // An archive's order is by chance.
    std::ranges::sort(contents.left_out);
    std::ranges::sort(contents.passed_over);
    contents.left_out.insert(contents.left_out.begin(), pass.listing.damage.begin(),
                             pass.listing.damage.end());
    return std::move(contents);
}

}  // namespace pagetune
