// SPDX-License-Identifier: GPL-2.0-only
// The one pass over an input, for explain and for every command with --from.
#pragma once

#include "parse/kernel_log.hpp"
#include "system/bundle.hpp"

namespace pagetune {

// A file that was searched for the kernel's reports.
struct SearchedLog {
    std::uint64_t lines = 0;
    bool has_reports = false;
    bool is_log = false;  // by its name, or as a journal
};

struct Contents {
    bool is_bundle = false;  // a folder or an archive, and not one file
    std::map<std::string, SearchedLog> logs;
    std::map<std::string, std::string> links;  // to what is inside
    // What was not read, with the reason. Only what was left out may hide a failure.
    std::vector<std::string> left_out;
    std::vector<std::string> passed_over;
};

struct SavedText {
    std::string name;
    Role role = Role::loose;
    bool in_bundle = false;
    std::string text;
};

using TextSink = std::function<void(SavedText text)>;

// Of a file, a folder or an archive; "-" is standard input. `reports` gets those of every file,
// and `texts` each file that may hold something from /proc or /sys. Either may be empty.
Contents read_contents(const Path& input, const ReportSink& reports, const TextSink& texts);

}  // namespace pagetune
