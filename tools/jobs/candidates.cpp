// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/pagesets.hpp"
#include "model/groups.hpp"
#include "model/limits.hpp"
#include "settings/table.hpp"

namespace pagetune {
namespace {

bool differs_on_lease(const Setting& setting, const Profile& profile, const Snapshot& machine) {
    return !setting.drift({profile, machine, Lifetime::temporary}).empty();
}

bool has_same_limits(const Snapshot& one, const Snapshot& other) {
    const auto limits = [](const Pageset& p) {
        return std::tuple(p.batch, p.high_min.value_or(p.high), p.high_max);
    };
    return std::ranges::all_of(limit_changes(one, other), [&](const LimitChange& change) {
        return limits(change.before.limits) == limits(change.after.limits);
    });
}

// A setting that has no lease stays as it is, and overrides are as the preview has them.
Profile completed_profile(const Candidate& candidate, const Snapshot& machine) {
    auto profile = candidate.profile.value_or(state_before({}, machine));
    for (const auto& setting : settings()) {
        if (setting.has_lease)
            continue;
        if (differs_on_lease(setting, profile, machine))
            throw Error(Exit::usage, fmt::format("a trial cannot change {}", setting.keys.front()),
                        "Set that beforehand, or take it out of the profile.");
        if (!setting.remember)
            setting.export_to(candidate.preview, profile);
    }
    profile.allow_large |= candidate.change.allow_large;
    return profile;
}

void check_candidate(const Context& context, const Snapshot& machine, Candidate& candidate,
                     const Candidate& present) {
    for (const auto& rule : candidate.change.rules)
        check_fit(machine, rule, "it");
    candidate.preview = machine;
    preview_change(context.module, candidate.change, context.flags, candidate.preview);
    const auto& profile = candidate.profile.emplace(completed_profile(candidate, machine));

    candidate.same_as_present = has_same_limits(present.preview, candidate.preview);
    for (const auto& setting : settings())
        if (setting.has_lease && differs_on_lease(setting, profile, machine)) {
            setting.apply(context.module, {profile, machine, Lifetime::temporary},
                          as_dry_run(context.flags));
            candidate.same_as_present = false;
        }
}

}  // namespace

Tunables tunables_before(const Snapshot& machine, const std::vector<Candidate>& candidates) {
    Tunables values;
    for (const auto& candidate : candidates)
        if (candidate.profile)
            values.merge(state_before(*candidate.profile, machine).tunables);
    return values;
}

void check_candidates(const Context& context, const Snapshot& machine,
                      std::vector<Candidate>& candidates, bool allow_large) {
    const auto present = tunables_before(machine, candidates);
    for (auto& candidate : candidates) {
        // One that does not name a tunable must undo the one before.
        if (!present.empty()) {
            candidate.profile = candidate.profile.value_or(state_before({}, machine));
            const bool sets_thp = candidate.profile->tunables.contains("thp.enabled");
            for (const auto& each : present)
                if (!sets_thp || each.first != "vm.min_free_kbytes")
                    candidate.profile->tunables.insert(each);
        }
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
    const auto& machine = candidates.front().preview;
    apply_change(context.module, chosen.change, context.flags);
    for (const auto& setting : settings()) {
        const auto differs = [&](const Candidate& one) {
            return differs_on_lease(setting, profile_of(one), machine);
        };
        if (setting.has_lease && std::ranges::any_of(candidates, differs))
            setting.apply(context.module,
                          {profile_of(chosen), machine, Lifetime::temporary, nullptr, context.host},
                          context.flags);
    }
}

}  // namespace pagetune
