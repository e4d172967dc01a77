// SPDX-License-Identifier: GPL-2.0-only
#include "model/stalls.hpp"

#include <algorithm>
#include <set>

#include "model/holders.hpp"

namespace pagetune {
namespace {

constexpr std::size_t longest_kept = 5;
// An episode goes on over this much calm, in minutes that lose this share of its worst one.
constexpr std::uint64_t episode_gap_ms = 5 * 60'000;
constexpr std::uint64_t episode_divisor = 20;

using StallKey = std::tuple<std::string, std::string, std::uint32_t, std::string>;
using StallSums = std::map<StallKey, Stalls>;

StallKey key_of(const Stalls& stalls) {
    return {stalls.kind, stalls.cgroup, stalls.pid, stalls.name};
}

void add_up(StallSums& sums, const std::vector<Stalls>& more) {
    for (const auto& stalls : more) {
        const auto [place, is_new] = sums.try_emplace(key_of(stalls), stalls);
        if (is_new)
            continue;
        auto& sum = place->second;
        sum.count += stalls.count;
        sum.total_ns += stalls.total_ns;
        sum.longest_ns = std::max(sum.longest_ns, stalls.longest_ns);
        sum.order = std::max(sum.order, stalls.order);
    }
}

std::vector<Stalls> worst_first(std::span<const Minute> minutes,
                                std::vector<Stalls> Minute::*list) {
    StallSums sums;
    for (const auto& minute : minutes)
        add_up(sums, minute.*list);
    std::vector<Stalls> sorted;
    for (auto& [key, stalls] : sums)
        if (stalls.count != 0)
            sorted.push_back(std::move(stalls));
    std::ranges::stable_sort(sorted, std::greater(), &Stalls::total_ns);
    return sorted;
}

// The bucket of the longest stall that came between two readings ends here.
std::uint64_t bound_of(const History& before, const History& after, const std::string& kind) {
    const auto then = before.totals.find(kind);
    const auto now = after.totals.find(kind);
    if (then == before.totals.end() || now == after.totals.end())
        return UINT64_MAX;
    const auto& histogram = now->second.histogram;
    const auto changed =
        std::mismatch(histogram.rbegin(), histogram.rend(), then->second.histogram.rbegin()).first;
    return changed == histogram.rbegin() ? UINT64_MAX
                                         : (std::uint64_t{1} << (histogram.rend() - changed)) / 2;
}

// The longest may be one of those that are taken away. Then only a bound is left of it.
void take_away(std::vector<Stalls>& from, const std::vector<Stalls>& earlier, const History& before,
               const History& after) {
    StallSums known;
    add_up(known, earlier);
    for (auto& stalls : from)
        if (const auto found = known.find(key_of(stalls)); found != known.end()) {
            stalls.count = less_by(stalls.count, found->second.count);
            stalls.total_ns = less_by(stalls.total_ns, found->second.total_ns);
            stalls.longest_ns = std::min(
                {stalls.longest_ns, stalls.total_ns, bound_of(before, after, stalls.kind)});
        }
}

template <typename Number>
void keep_least(std::optional<Number>& least, std::optional<Number> value) {
    if (value && (!least || *value < *least))
        least = value;
}

}  // namespace

std::uint64_t lost_ns(std::span<const Stalls> stalls) {
    std::uint64_t sum = 0;
    for (const auto& each : stalls)
        sum += each.kind == throttled_stall ? 0 : each.total_ns;
    return sum;
}

std::span<const Minute> minutes_in(const History& history, TimeSpan span) {
    const auto& minutes = history.minutes;
    const auto first = std::ranges::find_if(
        minutes, [&](const Minute& minute) { return minute.end_ms > span.start_ms; });
    return {first, std::find_if(first, minutes.end(), [&](const Minute& minute) {
                return minute.start_ms >= span.end_ms;
            })};
}

std::vector<TimeSpan> uncovered(const History& history, TimeSpan span) {
    std::vector<TimeSpan> gaps;
    auto reached = span.start_ms;
    for (const auto& minute : minutes_in(history, span)) {
        if (minute.start_ms > reached)
            gaps.push_back({reached, minute.start_ms});
        reached = std::max(reached, std::min(minute.end_ms, history.now_ms));
    }
    if (reached < span.end_ms)
        gaps.push_back({reached, span.end_ms});
    return gaps;
}

// Hardly anything uses the first 16 MiB of a PC, which is always near its watermark.
std::optional<std::int64_t> least_distance(const Minute& minute) {
    std::optional<std::int64_t> least;
    for (const auto& [zone, pages] : minute.distances)
        if (!zone.ends_with(" DMA") || !minute.distances.contains(zone + "32"))
            keep_least(least, {pages});
    return least;
}

Minute merge_minutes(std::span<const Minute> minutes) {
    Minute sum{.kinds = worst_first(minutes, &Minute::kinds),
               .cgroups = worst_first(minutes, &Minute::cgroups),
               .processes = worst_first(minutes, &Minute::processes)};
    std::set<std::string> changes;
    for (const auto& minute : minutes) {
        sum.start_ms = minutes.front().start_ms;
        sum.end_ms = minute.end_ms;
        for (const auto& [zone, pages] : minute.distances) {
            auto& least = sum.distances.try_emplace(zone, pages).first->second;
            least = std::min(least, pages);
        }
        keep_least(sum.huge_blocks, minute.huge_blocks);
        sum.lock_waits += minute.lock_waits;
        sum.lock_wait_ns += minute.lock_wait_ns;
        sum.kills += minute.kills;
        sum.untimed += minute.untimed;
        changes.insert(minute.changes.begin(), minute.changes.end());
    }
    sum.changes.assign(changes.begin(), changes.end());
    return sum;
}

StallSummary summarize(const History& history, std::span<const Minute> minutes) {
    auto sum = merge_minutes(minutes);
    StallSummary summary{std::move(sum.kinds),     std::move(sum.cgroups),
                         std::move(sum.processes), {},
                         history.has_names,        sum.untimed};
    for (const auto& minute : minutes)
        if (minute.longest)
            summary.longest.push_back(*minute.longest);
    std::ranges::stable_sort(summary.longest, std::greater(), &Stalls::longest_ns);
    summary.longest.resize(std::min(summary.longest.size(), longest_kept));
    return summary;
}

StallSummary stalls_between(const History& before, const History& after) {
    auto minutes = after.minutes;
    for (auto& minute : minutes) {
        const auto earlier = std::ranges::find(before.minutes, minute.number, &Minute::number);
        if (earlier == before.minutes.end())
            continue;
        for (const auto list : {&Minute::kinds, &Minute::cgroups, &Minute::processes})
            take_away(minute.*list, *earlier.*list, before, after);
        minute.untimed = less_by(minute.untimed, earlier->untimed);
        if (minute.longest && earlier->longest &&
            minute.longest->longest_ns == earlier->longest->longest_ns)
            minute.longest.reset();
    }
    return summarize(after, minutes);
}

std::span<const Minute> worst_episode(std::span<const Minute> minutes) {
    std::uint64_t peak = 0;
    for (const auto& minute : minutes)
        peak = std::max(peak, lost_ns(minute.kinds));
    std::span<const Minute> worst;
    std::span<const Minute> episode;
    std::uint64_t most = 0;
    std::uint64_t lost = 0;
    for (const auto& minute : minutes) {
        if (lost_ns(minute.kinds) <= peak / episode_divisor)
            continue;
        const bool goes_on =
            !episode.empty() && minute.start_ms <= episode.back().end_ms + episode_gap_ms;
        episode = {goes_on ? episode.data() : &minute, &minute + 1};
        lost = (goes_on ? lost : 0) + lost_ns(minute.kinds);
        if (lost > most) {
            most = lost;
            worst = episode;
        }
    }
    return worst;
}

TimeSpan span_of(const History& history, std::span<const Minute> minutes) {
    if (minutes.empty())
        return {};
    return {minutes.front().start_ms,
            std::max(minutes.front().start_ms, std::min(minutes.back().end_ms, history.now_ms))};
}

// The log's clock stops in a suspend, and drifts. So each minute has its own reading of it.
std::optional<std::uint64_t> wall_time_of(const History& history, std::uint64_t log_clock_ms) {
    std::optional<std::uint64_t> time;
    for (const auto& minute : history.minutes)
        if (minute.log_clock_ms <= log_clock_ms)
            time = minute.start_ms + (log_clock_ms - minute.log_clock_ms);
    return time;
}

std::vector<CgroupPressure> pressure_between(const CgroupPressures& before,
                                             const CgroupPressures& after) {
    CgroupPressures grown;
    for (auto [path, now] : after) {
        const auto found = before.find(path);
        const auto then = found == before.end() ? CgroupPressure() : found->second;
        if (now.waited_us)
            now.waited_us = less_by(*now.waited_us, then.waited_us.value_or(0));
        now.limit_hits = less_by(now.limit_hits, then.limit_hits);
        now.high_hits = less_by(now.high_hits, then.high_hits);
        if (now.waited_us.value_or(0) + now.limit_hits + now.high_hits != 0)
            grown[path] = now;
    }
    std::vector<CgroupPressure> worst;
    for (const auto& [path, pressure] : grown) {
        const auto child = grown.lower_bound(path + '/');
        if (pressure.limit_hits + pressure.high_hits != 0 || child == grown.end() ||
            !child->first.starts_with(path + '/'))
            worst.push_back(pressure);
    }
    std::ranges::stable_sort(worst, std::greater(), [](const CgroupPressure& each) {
        return std::pair(each.waited_us, each.limit_hits + each.high_hits);
    });
    return worst;
}

}  // namespace pagetune
