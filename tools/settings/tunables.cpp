// SPDX-License-Identifier: GPL-2.0-only
// The tables [sysctl] and [thp]. What a profile does not name stays as it is.
#include "model/tunables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "settings/setting.hpp"
#include "system/tunables.hpp"

namespace pagetune {
namespace {

constexpr auto min_free = "vm.min_free_kbytes";
// More would leave so little that the OOM killer starts at once.
constexpr std::uint64_t min_free_divisor = 5;

std::string parse_value(const Tunable& tunable, const Entry& entry) {
    if (!tunable.choices.empty())
        return word_of(entry, tunable.choices);
    auto text = text_of(entry);
    std::ranges::replace(text, ',', ' ');
    std::vector<std::uint64_t> numbers;
    for (std::string_view rest = text; !trim(rest).empty() || numbers.empty();)
        numbers.push_back(
            parse_number(origin_of(entry), take_word(rest), tunable.least, tunable.most));
    if (numbers.size() > 1 && !tunable.is_list)
        throw bad_value(entry, "must be one number");
    if (contains(tunable.key, "fraction") && numbers[0] != 0 && numbers[0] < 8)
        throw bad_value(entry, "must be 0, or 8 or more");
    return fmt::to_string(fmt::join(numbers, " "));
}

// Without quotes, TOML reads vm.min_free_kbytes as a table within a table.
Entry with_dotted_keys(Entry table) {
    std::vector<Entry> flat;
    for (const auto& entry : table.parts) {
        if (entry.type != Entry::Type::table)
            flat.push_back(entry);
        else
            for (const auto& inner : entry.parts)
                flat.emplace_back(inner).key = entry.key + '.' + inner.key;
    }
    table.parts = flat;
    return table;
}

void parse_tunables(const Entry& table, Profile& profile) {
    Words keys;
    for (const auto& tunable : tunables())
        if (tunable.table == table.key)
            keys.push_back(tunable.key);
    for (const auto& [key, entry] : entries_of(with_dotted_keys(table), keys)) {
        const auto& tunable = *std::ranges::find(tunables(), key, &Tunable::key);
        profile.tunables[name_of(tunable)] = parse_value(tunable, entry);
    }
}

void write_tables(const Profile& profile, ProfileText& text) {
    std::string_view table;
    for (const auto& tunable : tunables()) {
        const auto found = profile.tunables.find(name_of(tunable));
        if (found == profile.tunables.end())
            continue;
        if (std::exchange(table, tunable.table) != tunable.table)
            text.tables += fmt::format("\n[{}]\n", table);
        text.tables +=
            fmt::format("{} = {}\n", tunable.key,
                        to_number(found->second) ? found->second : toml_string(found->second));
    }
}

// A list may leave out its last numbers, which then stay.
bool has_value(std::string_view actual, const std::string& wanted) {
    return actual == wanted || actual.starts_with(wanted + ' ');
}

std::vector<Drift> tunables_drift(const ProfileUse& use) {
    std::vector<Drift> drift;
    for (const auto& [name, wanted] : use.profile.tunables) {
        const auto found = use.machine.tunables.find(name);
        if (found == use.machine.tunables.end())
            require_readable(use.host, name);
        const auto actual = found == use.machine.tunables.end() ? "none" : found->second;
        if (!has_value(actual, wanted))
            drift.push_back({name.starts_with("thp.") ? "thp" : "sysctl", name, actual, wanted});
    }
    return drift;
}

void check_tunable(const Drift& drift, const Snapshot& machine, bool force) {
    const auto& name = drift.where;
    const auto tunable = std::ranges::find_if(
        tunables(), [&](const Tunable& each) { return name_of(each) == name; });
    if (!machine.tunables.contains(name))
        throw Error(Exit::unavailable, "this kernel has no " + name, "Take it out of the profile.");
    if (tunable->interrupts && !force && !machine.topology.isolated.empty())
        throw Error(Exit::failed, fmt::format("changing {} would interrupt an isolated CPU", name),
                    "Add --force if that is acceptable.", ECANCELED);
    if (std::ranges::count(drift.wanted, ' ') > std::ranges::count(drift.actual, ' '))
        throw Error(Exit::usage, name + " has more numbers than this kernel has zones",
                    fmt::format("It is now {}.", quote(drift.actual)));
    const auto most = managed_pages(machine) * machine.page_size / 1024 / min_free_divisor;
    if (name == min_free && to_number(drift.wanted) > std::max(to_number(drift.actual), {most}))
        throw Error(Exit::usage, name + " is over a fifth of this machine's memory",
                    fmt::format("Give {} at most.", most));
}

void apply_tunables(Module& /*module*/, const ProfileUse& use, const RequestFlags& flags) {
    for (const auto& drift : tunables_drift(use))
        check_tunable(drift, use.machine, flags.force);
    if (!flags.dry_run)
        write_tunables(use.host, use.profile.tunables);
}

// Turning THP on raises min_free_kbytes, and turning it off does not always lower it.
void remember_tunables(const ProfileUse& use, Profile& state) {
    for (const auto& [name, value] : use.machine.tunables)
        if (use.profile.tunables.contains(name) ||
            (name == min_free && use.profile.tunables.contains("thp.enabled") &&
             to_number(value) >= 1024U))
            state.tunables[name] = value;
}

}  // namespace

Setting tunables_setting() {
    return {.keys = {"sysctl", "thp"},
            .parse = parse_tunables,
            .write = write_tables,
            .export_to = [](const Snapshot& /*machine*/, Profile& /*profile*/) {},
            .drift = tunables_drift,
            .apply = apply_tunables,
            .has_lease = true,
            .remember = remember_tunables};
}

}  // namespace pagetune
