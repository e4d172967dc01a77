// SPDX-License-Identifier: GPL-2.0-only
#include "model/trial.hpp"

#include <fmt/format.h>
#include <linux/pagetune.h>

#include <algorithm>
#include <cmath>

#include "model/error.hpp"
#include "model/text.hpp"

namespace pagetune {
namespace {

// The chance that a whole trial of equal candidates shows any difference.
constexpr double fluke_chance = 0.01;

// A smaller gain is not worth a change, however steady.
constexpr double least_gain = 0.01;

double mean_elapsed(const Candidate& candidate) {
    return estimate_of(candidate, [](const RunTimes& run) { return run.elapsed; }).mean;
}

}  // namespace

Candidate parse_candidate(std::string_view text, const Selection& where, std::uint64_t page_size) {
    Rule rule{.where = where};
    const auto parts = split(text, ',');
    const auto bad = [&] {
        return Error(Exit::usage, "--candidate: cannot read " + quote(text),
                     "Write it like batch=63,high=16M.");
    };
    for (const auto part : parts) {
        if (part.starts_with("batch=") && !rule.batch)
            rule.batch = parse_number("batch", part.substr(6), 1, PAGETUNE_MAX_BATCH);
        else if (part.starts_with("high=") && !rule.high)
            rule.high = parse_pages("high", part.substr(5), page_size);
        else
            throw bad();
    }
    if (parts.empty())
        throw bad();
    return {std::string(text), {.rules = {rule}}};
}

std::vector<Candidate> sweep(const Snapshot& machine, const Selection& where) {
    // The most that the module accepts for the largest zone.
    std::uint64_t ceiling = 0;
    for (const auto& zone : filter(machine, where).zones)
        ceiling = std::max(ceiling,
                           zone.managed_pages / std::max<std::size_t>(8, 2 * zone.cpus.size() + 1));
    std::vector<Candidate> candidates;
    for (const std::uint64_t high : std::set<std::uint64_t>{
             std::min<std::uint64_t>(1024, ceiling), std::min<std::uint64_t>(8192, ceiling),
             std::min<std::uint64_t>(65536, ceiling)})
        for (const std::uint64_t batch : {63, 255})
            if (high >= 4 * batch)
                candidates.push_back(parse_candidate(fmt::format("batch={},high={}", batch, high),
                                                     where, machine.page_size));
    return candidates;
}

Estimate estimate_of(const Candidate& candidate, double (*pick)(const RunTimes&)) {
    std::vector<double> samples(candidate.runs.size());
    std::ranges::transform(candidate.runs, samples.begin(), pick);
    return estimate(samples);
}

Estimate difference(const Candidate& candidate, const Candidate& other, std::size_t comparisons) {
    std::vector<double> samples(std::min(candidate.runs.size(), other.runs.size()));
    for (std::size_t round = 0; round < samples.size(); round++)
        samples[round] = candidate.runs[round].elapsed - other.runs[round].elapsed;
    return estimate(samples, 1 - fluke_chance / static_cast<double>(comparisons));
}

int compare(const Candidate& candidate, const Candidate& other, std::size_t comparisons) {
    const auto gap = difference(candidate, other, comparisons);
    if ((candidate.same_as_present && other.same_as_present) || std::abs(gap.mean) <= gap.margin ||
        std::abs(gap.mean) < least_gain * mean_elapsed(other))
        return 0;
    return gap.mean < 0 ? -1 : 1;
}

std::optional<std::size_t> find_winner(const std::vector<Candidate>& candidates) {
    std::optional<std::size_t> winner;
    for (std::size_t index = 1; index < candidates.size(); index++)
        if (compare(candidates[index], candidates[0], candidates.size() - 1) < 0 &&
            (!winner || mean_elapsed(candidates[index]) < mean_elapsed(candidates[*winner])))
            winner = index;
    return winner;
}

}  // namespace pagetune
