// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "base/text.hpp"
#include "cli/command.hpp"
#include "client/netlink.hpp"
#include "jobs/context.hpp"
#include "model/pool.hpp"
#include "model/settings.hpp"
#include "model/trial.hpp"
#include "report/record.hpp"
#include "system/output.hpp"
#include "system/saved.hpp"

// The options that commands share, and how to read them.
namespace pagetune {

struct ReportGroup;

Options operator+(Options left, const Options& right);

Options zone_options();       // --node, --zone
Options selection_options();  // and --cpus
Options source_options();     // --from, --page-size
Options dry_run_option();
// `permits` says what it does for this command.
Options force_option(const char* permits);
Options allow_large_option();
Options candidate_option();
Options output_option();

bool given(const Arguments& arguments, std::string_view name);
std::optional<std::string> text_option(const Arguments& arguments, std::string_view name);
std::vector<std::string> text_options(const Arguments& arguments, std::string_view name);
std::optional<std::uint64_t> number_option(const Arguments& arguments, std::string_view name,
                                           std::uint64_t least, std::uint64_t most);
std::optional<Milliseconds> duration_option(const Arguments& arguments, std::string_view name);
// That long from now, or never.
Clock::time_point deadline_option(const Arguments& arguments, std::string_view name);

// "; did you mean ...?", or nothing if no valid word is near.
std::string suggestion(std::string_view word, const Words& valid);

// The positional word at `index`, which must be one of `choices`. Empty if there is none.
std::string choice_word(const Arguments& arguments, std::size_t index,
                        const std::vector<std::string_view>& choices);

// Refuses options that mean nothing `when`, such as "without on or off".
void forbid(const Arguments& arguments, const std::vector<std::string_view>& names,
            std::string_view when);

Format format_of(const Arguments& arguments);
RequestFlags flags_of(const Arguments& arguments);
std::optional<std::uint64_t> page_size_of(const Arguments& arguments);
Selection selection_of(const Arguments& arguments, const Snapshot& machine,
                       Cpus among = Cpus::online);

// Reads a saved machine, and says on standard error what it found and left out.
Evidence evidence_of(const Arguments& arguments, const std::string& input, Wanted wanted);

// The machine that --from names, or else this one.
Snapshot snapshot_of(const Arguments& arguments, Detail detail, Zones zones = Zones::required);

// The same with its account of memory, its history and its pinned blocks. Only `with_names` takes a
// census and reads each process.
Snapshot snapshot_with_account(const Arguments& arguments, bool with_names);

// The same, and the reports of its kernel log go to `groups`.
Evidence evidence_with_log(const Arguments& arguments, std::vector<ReportGroup>& groups,
                           Zones zones);

// The same, but it must have had the module.
Snapshot module_snapshot_of(const Arguments& arguments);

// With the map of its memory, if it is this machine.
Survey survey_of(const Arguments& arguments, Snapshot machine, const Selection& where);

// For a feature whose state the snapshot lacks.
Error feature_off(const Snapshot& snapshot, std::string_view name);

// ", held by process ...", where that can be known.
std::string temporary_holder(const Arguments& arguments);

// The present settings, then each --candidate.
std::vector<Candidate> candidates_of(const Arguments& arguments, const Selection& where,
                                     const Snapshot& machine);

// To the file. With none, or "-", to standard output.
void deliver(const std::optional<std::string>& file, std::string_view text);

void print(const Arguments& arguments, const Report& report);
Exit print_change(const Arguments& arguments, const ChangeResult& result);

}  // namespace pagetune
