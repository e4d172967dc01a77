// SPDX-License-Identifier: GPL-2.0-only
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "cli/options.hpp"
#include "model/text.hpp"
#include "report/experiments.hpp"
#include "system/hooks.hpp"
#include "system/pagesets.hpp"
#include "system/process.hpp"
#include "system/profiles.hpp"
#include "system/terminal.hpp"

namespace pagetune {
namespace {

constexpr std::size_t most_candidates = 64;

struct Trial {
    Netlink& module;
    Consent consent;
    Program program;
    std::optional<Program> prepare;
    std::optional<std::string> why_no_waits;
    Progress progress;
};

std::vector<Candidate> all_candidates(const Arguments& arguments, const Snapshot& machine) {
    const auto where = selection_of(arguments, machine);
    auto candidates = candidates_of(arguments, where, machine);
    if (given(arguments, "--sweep"))
        std::ranges::move(sweep(machine, where), std::back_inserter(candidates));
    for (const auto& file : text_options(arguments, "--profile"))
        candidates.push_back({file, change_for(read_profile(file), machine)});
    if (candidates.size() < 2 || candidates.size() > 1 + most_candidates)
        throw Error(Exit::usage, "a trial takes from 1 to 64 candidates",
                    "Give --candidate, --profile or --sweep.");
    return candidates;
}

// Gives nothing when it was cut short.
std::optional<RunTimes> run_to_success(const Program& program, const Candidate& candidate) {
    const auto finished = run_program(program);
    if (finished.cut_short)
        return std::nullopt;
    if (!finished.failure.empty())
        throw Error(Exit::failed,
                    fmt::format("{} {} with the settings {}",
                                quote(fmt::to_string(fmt::join(program.words, " "))),
                                finished.failure, quote(candidate.name)),
                    "The earlier settings are back. Make the command succeed, and try again.");
    return finished.times;
}

std::optional<RunTimes> run_once(Trial& trial, const Candidate& candidate) {
    apply_change(trial.module, candidate.change, trial.consent);
    if (trial.prepare && !run_to_success(*trial.prepare, candidate))
        return std::nullopt;
    if (!trial.why_no_waits)
        start_measuring(trial.module, trial.consent);
    auto times = run_to_success(trial.program, candidate);
    if (!times || trial.why_no_waits)
        return times;
    const auto total =
        total_waits(read_measurement(trial.module).locks.value_or(std::vector<LockWaits>()));
    times->lock_waits = total.lists.count + total.direct.count;
    times->lock_wait_time = ratio(total.lists.nanoseconds + total.direct.nanoseconds, 1e9);
    return times;
}

// Each round has its own order, so that no candidate always follows another.
// Returns the rounds that were finished.
std::size_t run_rounds(Trial& trial, std::vector<Candidate>& candidates, std::size_t rounds) {
    std::vector<std::size_t> order(candidates.size());
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(std::random_device{}());
    trial.progress.show("Warming up");
    if (!run_once(trial, candidates[0]))
        return 0;
    for (std::size_t round = 0; round < rounds; round++) {
        std::ranges::shuffle(order, random);
        for (const auto index : order) {
            trial.progress.show(
                fmt::format("Round {} of {}: {}", round + 1, rounds, candidates[index].name));
            const auto times = run_once(trial, candidates[index]);
            if (!times)
                return round;
            candidates[index].runs.push_back(*times);
        }
    }
    return rounds;
}

std::optional<std::string> why_waits_are_missing(Netlink& module, bool force) {
    for (const auto& feature : read_features(module))
        if (feature.name == "lock-stat" && !feature.available)
            return feature.reason;
    return try_to_measure(module, force);
}

Exit run(const Arguments& arguments) {
    const auto consent = consent_of(arguments);
    const auto rounds = number_option(arguments, "--runs", 2, 10000).value_or(10);
    const auto most_time = duration_option(arguments, "--max-time");
    if (arguments.program.empty())
        throw Error(Exit::usage, "there is no command to run", "Put one last, after --.");
    Program program{.words = arguments.program, .unattended = true};
    if (const auto name = text_option(arguments, "--user"))
        program.user = find_user(*name);

    auto module = connect_to_change(consent.dry_run);
    const auto machine = read_live(module, Detail::counters);
    auto candidates = all_candidates(arguments, machine);
    const auto previews = preview_candidates(arguments, module, machine, candidates);
    if (consent.dry_run) {
        print(candidates_report(candidates, machine, previews, format_of(arguments)));
        return Exit::done;
    }

    catch_interrupts();
    if (most_time)
        program.deadline = Clock::now() + *most_time;
    Trial trial{module, consent, program, {}, why_waits_are_missing(module, consent.force)};
    if (const auto line = text_option(arguments, "--prepare"))
        trial.prepare.emplace(program).words = {"/bin/sh", "-c", *line};
    const auto finished = run_rounds(trial, candidates, rounds);
    trial.progress.show("");
    release(module);
    if (finished < 2)
        throw Error(Exit::failed, "the trial was stopped before its second round had ended",
                    "The earlier settings are back. Give it more time, or fewer candidates.");
    for (auto& candidate : candidates)
        candidate.runs.resize(finished);

    std::string note = finished < rounds ? "It was stopped early. " : "";
    if (trial.why_no_waits)
        note += fmt::format("Lock waits are not measurable: {}. ", *trial.why_no_waits);
    const auto file = text_option(arguments, "--write");
    const auto winner = find_winner(candidates);
    if (file)
        note += winner ? fmt::format("The winner goes to {}.", *file) : "No profile is written.";
    print(trial_report(candidates, std::string(trim(note)), format_of(arguments)));
    if (file && winner) {
        auto profile = profile_of(after_change(machine, candidates[*winner].change));
        profile.allow_large |= candidates[*winner].change.allow_large;
        replace_file(*file, write_profile(profile));
    }
    return Exit::done;
}

}  // namespace

Command trial_command() {
    return {
        .name = "trial",
        .summary = "Run a command under several settings, and see if one is really faster",
        .details =
            "Quiet if the stat hook is kept attached; otherwise, beside isolated CPUs, it "
            "leaves out lock waits. Of a profile it uses only overrides and bypass. The "
            "command gets no input, and its output is dropped. The earlier settings "
            "return however the trial ends.",
        .options = candidate_option() +
                   Options{{"--profile", "FILE", "A profile to try; may be repeated", true},
                           {"--sweep", nullptr, "Try a range of batch and high"},
                           {"--runs", "N", "Runs under each of the settings (default: 10)"},
                           {"--max-time", "DURATION", "Stop then, and use the finished rounds"},
                           {"--prepare", "CMD", "A shell command to run, untimed, before each run"},
                           {"--user", "USER", "Run both commands as this user"},
                           {"--write", "FILE", "Save the winner, if there is one, as a profile"}} +
                   selection_options() + allow_large_option() + dry_run_option() + force_option(),
        .run = run,
        .runs_program = true};
}

}  // namespace pagetune
