// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/trial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "base/text.hpp"
#include "client/measurement.hpp"
#include "client/pagesets.hpp"
#include "client/state.hpp"
#include "jobs/candidates.hpp"
#include "settings/table.hpp"
#include "system/output.hpp"
#include "system/terminal.hpp"
#include "system/tunables.hpp"

namespace pagetune {
namespace {

constexpr int max_attempts = 3;
// Each is one more chance of a fluke.
constexpr int max_doublings = 2;

struct Trial {
    const Context& context;
    Program program;
    std::optional<Program> prepare;
    TrialResult result;
    // The machine after the warm-up, in which the commands may have set sysctls of their own.
    // The kernel's limits follow the tunables, so there is one for each set of those.
    std::map<Tunables, Snapshot> settled;
    Progress progress;
};

Error disturbed(std::string_view how) {
    return {Exit::failed, fmt::format("the trial was disturbed, and has no verdict: {}", how),
            "The earlier settings are back. Run it again while nothing else changes."};
}

void check_undisturbed(Trial& trial, const Candidate& candidate) {
    const auto now = read_machine(trial.context, Detail::counters);
    if (online_cpus(now) != online_cpus(candidate.preview))
        throw disturbed("a CPU went offline or came online");
    const auto& settled =
        trial.settled.try_emplace(profile_of(candidate).tunables, now).first->second;
    if (!std::ranges::equal(now.zones, settled.zones, {}, &Zone::kernel, &Zone::kernel))
        throw disturbed("the kernel changed its own limits");
    const auto same_overrides = [](const Zone& one, const Zone& other) {
        return std::ranges::equal(one.cpus, other.cpus, {}, &Pageset::wanted, &Pageset::wanted);
    };
    if (!std::ranges::equal(now.zones, candidate.preview.zones, same_overrides))
        throw disturbed("an override expired");
    for (const auto& drift : find_drift({profile_of(candidate), now, Lifetime::temporary}))
        if (find_setting(drift.setting).has_lease)
            throw disturbed(drift.setting + " was switched");
}

Finished run_to_success(const Trial& trial, const Program& program, const Candidate& candidate) {
    auto finished = trial.context.run(program);
    if (!finished.cut_short && !finished.failure.empty())
        throw Error(Exit::failed,
                    fmt::format("{} {} with the settings {}",
                                quote(fmt::to_string(fmt::join(program.words, " "))),
                                finished.failure, quote(candidate.name)),
                    "The earlier settings are back. Make the command succeed, and try again.");
    return finished;
}

void add_lock_waits(Module& module, RunTimes& times) {
    const auto total =
        total_waits(read_measurement(module).locks.value_or(std::vector<LockWaits>()));
    times.lock_waits = total.lists.count + total.direct.count;
    times.lock_wait_time = ratio(total.lists.nanoseconds + total.direct.nanoseconds, 1e9);
}

Finished attempt_run(Trial& trial, const Candidate& candidate) {
    const auto& [module, flags, host, run] = trial.context;
    put_in_force(trial.context, trial.result.candidates, candidate);
    if (trial.prepare && run_to_success(trial, *trial.prepare, candidate).cut_short)
        return {.cut_short = true};
    if (!trial.result.why_no_waits)
        start_measuring(module, flags);
    const auto generation = read_generation(module);
    auto finished = run_to_success(trial, trial.program, candidate);
    if (finished.cut_short)
        return finished;

    if (!trial.result.why_no_waits)
        add_lock_waits(module, finished.times);
    // This fails if we have lost the settings to somebody else.
    apply_change(module, candidate.change, as_dry_run(flags));
    check_undisturbed(trial, candidate);
    if (read_generation(module) != generation)
        throw disturbed("CPUs, memory or overrides changed during a run");
    return finished;
}

// Gives nothing when it was cut short.
std::optional<RunTimes> run_once(Trial& trial, const Candidate& candidate) {
    for (int attempt = 0; attempt < max_attempts; attempt++) {
        const auto finished = attempt_run(trial, candidate);
        if (finished.cut_short)
            return std::nullopt;
        if (!finished.paused)
            return finished.times;
        trial.result.repeated_runs++;
    }
    throw disturbed("its runs keep being stopped and continued");
}

// Each round has its own order, so that no candidate always follows another.
// Returns the rounds that were finished.
std::size_t run_rounds(Trial& trial, bool may_double) {
    auto& rounds = trial.result.wanted_rounds;
    const auto most = may_double ? rounds << max_doublings : rounds;
    auto& candidates = trial.result.candidates;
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
        if (round + 1 == rounds && rounds < most && is_in_doubt(candidates))
            rounds *= 2;
    }
    return rounds;
}

std::optional<std::string> why_waits_are_missing(Module& module, const RequestFlags& flags) {
    for (const auto& feature : read_features(module))
        if (feature.name == "lock-stat" && !feature.available)
            return feature.reason;
    return try_to_measure(module, flags);
}

}  // namespace

TrialResult run_trial(const Context& context, const Snapshot& machine,
                      const TrialOptions& options) {
    Trial trial{context,
                {.words = options.command, .user = options.user, .unattended = true},
                {},
                {options.candidates, options.rounds}};
    check_candidates(context, machine, trial.result.candidates, options.allow_large);
    if (context.flags.dry_run)
        return trial.result;

    const TunablesRestorer restorer(context.host, tunables_before(machine, options.candidates));
    catch_interrupts();
    if (options.timeout)
        trial.program.deadline = Clock::now() + *options.timeout;
    if (options.prepare)
        trial.prepare.emplace(trial.program).words = {"/bin/sh", "-c", *options.prepare};
    trial.result.why_no_waits = why_waits_are_missing(context.module, context.flags);
    const auto finished = run_rounds(trial, options.may_add_rounds);
    release(context.module);
    if (finished < 2)
        throw Error(Exit::failed, "the trial was stopped before its second round had ended",
                    "The earlier settings are back. Give it more time, or fewer candidates.");
    for (auto& candidate : trial.result.candidates)
        candidate.runs.resize(finished);
    return trial.result;
}

void write_winner(const TrialResult& result, const Path& file) {
    if (const auto winner = find_winner(result.candidates))
        replace_file(file, write_profile(profile_of(result.candidates[*winner])));
}

}  // namespace pagetune
