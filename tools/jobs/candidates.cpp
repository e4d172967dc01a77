// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/clearing.hpp"
#include "client/guard.hpp"
#include "client/hooks.hpp"
#include "client/numa.hpp"
#include "client/pagesets.hpp"
#include "model/groups.hpp"
#include "model/limits.hpp"

namespace pagetune {
namespace {

auto clearing_of(const Profile& profile) {
    return std::pair(profile.hugeclear, profile.calibration);
}

// A hook that is kept stays attached under every candidate.
bool attaches(const Profile& profile, const Profile& present, const std::string& hook) {
    return profile.attach.contains(hook) && !present.attach.contains(hook);
}

bool has_same_limits(const Snapshot& one, const Snapshot& other) {
    const auto limits = [](const Pageset& p) {
        return std::tuple(p.batch, p.high_min.value_or(p.high), p.high_max);
    };
    return std::ranges::all_of(limit_changes(one, other), [&](const LimitChange& change) {
        return limits(change.before.limits) == limits(change.after.limits);
    });
}

bool has_same_switches(const Profile& profile, const Profile& present) {
    return profile.numa_stat == present.numa_stat && profile.guard == present.guard &&
           clearing_of(profile) == clearing_of(present) &&
           std::ranges::includes(present.attach, profile.attach);
}

void switch_to(const Context& context, const std::vector<Profile>& all, const Profile& chosen) {
    const auto& [module, flags, host, run] = context;
    const auto& present = all.front();
    const auto any = [&](const auto& holds) { return std::ranges::any_of(all, holds); };
    for (const std::string hook : hook_names)
        if (any([&](const Profile& one) { return attaches(one, present, hook); }))
            keep_hook(module, hook, attaches(chosen, present, hook), flags, Lifetime::temporary);
    if (any([&](const Profile& one) { return clearing_of(one) != clearing_of(present); }))
        try_clearing(module, chosen.hugeclear, chosen.calibration, flags);
    if (any([&](const Profile& one) { return one.guard != present.guard; }))
        set_guard(module, chosen.guard, flags, Lifetime::temporary);
    if (chosen.numa_stat &&
        any([&](const Profile& one) { return one.numa_stat != present.numa_stat; }))
        set_numa_stat(module, *chosen.numa_stat, flags, Lifetime::temporary);
}

// These have no temporary form, so a trial would measure the candidate without them.
void check_lasting_only(const Snapshot& machine, const Profile& profile) {
    const auto shield = shield_for(profile, machine);
    if ((!shield.cpus.empty() && shield != machine.shield) ||
        std::ranges::any_of(pool_targets(profile, machine),
                            [](const PoolTarget& pool) { return pool.actual != pool.wanted; }))
        throw Error(Exit::usage, "a trial cannot switch the shield or resize a pool",
                    "Set those beforehand, or take them out of the profile.");
}

void check_candidate(const Context& context, const Snapshot& machine, Candidate& candidate,
                     const Candidate& present) {
    for (const auto& rule : candidate.change.rules)
        check_fit(machine, rule, "it");
    if (candidate.profile)
        check_lasting_only(machine, *candidate.profile);
    candidate.preview = machine;
    preview_change(context.module, candidate.change, context.flags, candidate.preview);
    const std::vector both = {profile_of(present), profile_of(candidate)};
    switch_to(as_dry_run(context), both, both[1]);
    candidate.same_as_present =
        has_same_limits(present.preview, candidate.preview) && has_same_switches(both[1], both[0]);
}

}  // namespace

void check_candidates(const Context& context, const Snapshot& machine,
                      std::vector<Candidate>& candidates, bool allow_large) {
    for (auto& candidate : candidates) {
        candidate.change.temporary = true;
        candidate.change.allow_large |= allow_large;
        try {
            check_candidate(context, machine, candidate, candidates.front());
        } catch (const Error& error) {
            if (&candidate == &candidates.front())
                throw;
            throw Error(error.status, fmt::format("{}: {}", candidate.name, error.what()),
                        error.remedy, error.code);
        }
    }
}

void put_in_force(const Context& context, const std::vector<Candidate>& candidates,
                  const Candidate& chosen) {
    std::vector<Profile> all = {profile_of(candidates.front())};
    for (const auto& candidate : candidates)
        if (candidate.profile)
            all.push_back(profile_of(candidate));
    apply_change(context.module, chosen.change, context.flags);
    switch_to(context, all, profile_of(chosen));
}

}  // namespace pagetune
