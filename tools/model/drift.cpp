// SPDX-License-Identifier: GPL-2.0-only
#include "model/drift.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pagetune {
namespace {

std::string describe(const Override& values) {
    const auto word = [](std::uint32_t n) { return n == 0 ? "auto" : fmt::to_string(n); };
    return values ? fmt::format("batch {}, high {}", word(values.batch), word(values.high))
                  : "none";
}

std::string describe(const std::optional<AutoPlans>& plans) {
    return plans ? fmt::format("{} {}, {} {}", plans->huge.method, format_bytes(plans->huge.extent),
                               plans->gigantic.method, format_bytes(plans->gigantic.extent))
                 : "none";
}

std::string describe(const PoolTarget& pool) {
    const auto pages = plural(pool.actual, "page");
    return pool.actual > pool.wanted || pool.idle == 0
               ? pages
               : fmt::format("{}, {} idle surplus", pages, pool.idle);
}

std::string or_none(const std::string& text) {
    return text.empty() ? "none" : text;
}

void add_override_drift(const Zone& actual, const Zone& wanted, std::vector<Drift>& drift) {
    // An offline CPU is listed only on a side where it has settings.
    std::map<Id, std::pair<Pageset, Override>> cpus;
    for (const auto& pageset : all_pagesets(actual))
        cpus[pageset.cpu].first = pageset;
    for (const auto& pageset : all_pagesets(wanted))
        cpus[pageset.cpu].second = pageset.wanted;

    std::map<std::pair<Override, Override>, IdList> groups;
    for (const auto& [cpu, sides] : cpus) {
        const auto& [now, should] = sides;
        if (now.wanted != should || now.lasting != should)
            groups[{now.wanted != should ? now.wanted : now.lasting, should}].insert(cpu);
    }
    for (const auto& [values, ids] : groups)
        drift.push_back(
            {"override",
             fmt::format("node {} {} CPUs {}", actual.node, actual.name, abbreviate_id_list(ids)),
             describe(values.first), describe(values.second)});
}

}  // namespace

std::vector<Drift> find_drift(const Profile& profile, const Snapshot& machine,
                              const Snapshot& wanted) {
    const auto actual = profile_of(machine);
    std::vector<Drift> drift;
    for (const auto& zone : machine.zones)
        if (const auto* other = find_zone(wanted, zone.node, zone.name))
            add_override_drift(zone, *other, drift);

    const auto compare = [&](const char* setting, const std::string& is,
                             const std::string& should) {
        if (is != should)
            drift.push_back({setting, "", or_none(is), or_none(should)});
    };
    const auto word = [](std::optional<bool> on) { return !on ? "" : *on ? "on" : "off"; };
    compare("bypass", format_id_list(bypassed_cpus(machine)),
            format_id_list(bypassed_cpus(wanted)));
    compare("guard", word(actual.guard), word(profile.guard));
    const auto shield = shield_for(profile, machine);
    compare("shield", actual.shield.value_or(LocatedText()).text, format_id_list(shield.cpus));
    compare("give_way", word(actual.give_way), word(shield.give_way));
    compare("hugeclear", actual.hugeclear, profile.hugeclear);
    compare("calibration", describe(actual.calibration), describe(profile.calibration));
    compare("attach", fmt::to_string(fmt::join(actual.attach, ", ")),
            fmt::to_string(fmt::join(profile.attach, ", ")));
    if (profile.numa_stat)
        compare("numa_stat", word(actual.numa_stat), word(profile.numa_stat));
    if (profile.pool_zero)
        compare("pool_zero", word(actual.pool_zero.value_or(false)), word(profile.pool_zero));
    for (const auto& pool : pool_targets(profile, machine))
        if (!is_met(pool))
            drift.push_back({"pool", fmt::format("node {} {}", pool.node, format_size(pool.size)),
                             describe(pool), plural(pool.wanted, "page")});
    return drift;
}

std::vector<Drift> check_profile(const Profile& profile, const Snapshot& machine) {
    const auto wanted = after_profile(machine, change_for(profile, machine));
    check_total(machine, wanted, profile);
    return find_drift(profile, machine, wanted);
}

}  // namespace pagetune
