// SPDX-License-Identifier: GPL-2.0-only
#include "parse/formats.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "parse/holder_tables.hpp"
#include "parse/meminfo.hpp"
#include "parse/proc_tables.hpp"
#include "parse/zoneinfo.hpp"

namespace pagetune {
namespace {

using Claim = std::optional<std::string_view>;

constexpr Claim without_key = "";

struct ZoneHeading {
    std::string_view key;
    std::string_view rest;
};

// "Node 0, zone Normal", or as much of it as is left by a cut.
std::optional<ZoneHeading> heading_of(std::string_view line) {
    auto rest = line = trim(line);
    if (!line.starts_with("Node") || take_word(rest) != "Node")
        return std::nullopt;
    const auto number = take_word(rest);
    if (!number.ends_with(',') || !is_digit(number[0]) ||
        !std::string_view("zone").starts_with(take_word(rest)))
        return std::nullopt;
    take_word(rest);
    return ZoneHeading{line.substr(0, line.size() - rest.size()), trim(rest)};
}

bool names_a_file(std::string_view line) {
    return contains(line, "/proc/") || contains(line, "vmstat") || contains(line, "info") ||
           contains(line, "$ ") || line.starts_with('#');
}

enum ZonePhase { in_flat_zone, in_indented_zone, past_zone };

// Zones have many fields, with more in each kernel, and most look like the lines of vmstat.
Claim claim_zoneinfo(std::string_view line, LineContext& context) {
    const bool indented = is_blank(line[0]);
    if (context.continues && context.phase == in_indented_zone && line.starts_with("    "))
        return without_key;
    if (const auto heading = heading_of(line)) {
        context.phase = in_flat_zone;
        // Some vendors add words of their own.
        const bool is_row = starts_like(heading->rest, "9") || heading->rest.starts_with("type");
        return is_row ? std::nullopt : Claim(heading->key);
    }
    const auto text = trim(line);
    if (!context.continues)
        return text == "pagesets" || starts_like(text, "count: 9") ? without_key : std::nullopt;
    if (indented && context.phase == in_flat_zone)
        context.phase = in_indented_zone;
    if (text.starts_with("start_pfn:") && context.phase == in_flat_zone)
        context.phase = past_zone;
    if (indented || is_elision(text))
        return without_key;
    const bool is_field =
        text[0] >= 'a' && text[0] <= 'z' && !names_a_file(text) && !contains(text, "=");
    return is_field && (context.phase == in_flat_zone || !to_counter(text)) ? without_key
                                                                            : std::nullopt;
}

void add_zoneinfo(const Place& place, std::string_view text, Reading& reading) {
    auto zoneinfo = (reading.takes_excerpts ? parse_zoneinfo_excerpt : parse_zoneinfo)(place, text);
    for (const auto& zone : zoneinfo.unread)
        reading.caveats.push_back(zone);
    reading.snapshot.zones = std::move(zoneinfo.zones);
    reading.snapshot.partial_zones = std::move(zoneinfo.partial_zones);
    reading.snapshot.numa_counters = std::move(zoneinfo.numa_counters);
}

Claim claim_buddyinfo(std::string_view line, LineContext& context) {
    if (const auto heading = heading_of(line))
        return !heading->rest.empty() && is_digit(heading->rest[0]) ? Claim(heading->key)
                                                                    : std::nullopt;
    return context.continues && is_wrapped_counts(line) ? without_key : std::nullopt;
}

void add_buddyinfo(const Place& place, std::string_view text, Reading& reading) {
    reading.snapshot.free_areas = parse_buddyinfo(place, text);
    if (const auto orders = reading.snapshot.free_areas[0].by_order.size(); orders < usual_orders)
        reading.caveats.push_back(fmt::format(
            "any orders from {} up, if the lines of buddyinfo were cut; POWER has only 9", orders));
}

// Its counts of blocks look like buddyinfo, but have one column for each type. That is `phase`.
Claim claim_pagetypeinfo(std::string_view line, LineContext& context) {
    const auto words = [](std::string_view text) {
        int count = 0;
        while (!take_word(text).empty())
            count++;
        return count;
    };
    line = trim(line);
    if (const auto types = text_after(line, "Number of ")) {
        context.phase = words(*types) - 2;
        return contains(line, " blocks ") && contains(line, "Unmovable") ? without_key
                                                                         : std::nullopt;
    }
    if (line.starts_with("Page block order") || line.starts_with("Pages per block") ||
        line.starts_with("Free pages count per"))
        return without_key;
    const auto heading = heading_of(line);
    if (heading && heading->rest.starts_with("type")) {
        auto counts = heading->rest;
        take_word(counts);
        take_word(counts);
        return line.substr(0, line.size() - counts.size());
    }
    const bool belongs = heading ? !heading->rest.empty() && words(heading->rest) <= context.phase
                                 : is_wrapped_counts(line);
    return context.continues && belongs ? without_key : std::nullopt;
}

void add_pagetypeinfo(const Place& place, std::string_view text, Reading& reading) {
    auto& snapshot = reading.snapshot;
    snapshot.free_types = parse_pagetypeinfo(place, text);
    snapshot.pinned = parse_block_types(text);
    if (!snapshot.free_areas.empty())
        return;
    std::map<std::pair<Id, std::string>, int> main_types;
    for (const auto& area : snapshot.free_types)
        main_types[{area.node, area.zone}] +=
            area.type == "Unmovable" || area.type == "Movable" || area.type == "Reclaimable" ? 1
                                                                                             : 0;
    for (auto& area : sum_over_types(snapshot.free_types))
        if (main_types[{area.node, area.zone}] == 3)
            snapshot.free_areas.push_back(std::move(area));
        else
            reading.caveats.push_back(fmt::format(
                "the free memory of zone {} of node {}, since rows of its types are missing",
                area.zone, area.node));
}

// Nodes and cgroups have counters by the same names.
Claim claim_vmstat(std::string_view line, LineContext& context) {
    const auto counter = to_counter(line);
    return counter && !contains(context.label, "/sys/") && !contains(context.label, "memory.")
               ? Claim(counter->first)
               : std::nullopt;
}

bool is_vmstat(std::string_view text) {
    const auto has = [&](const char* name) { return contains(text, name); };
    return std::ranges::any_of(
               std::array{"nr_free_pages", "pgfree", "pgalloc_", "compact_", "allocstall",
                          "oom_kill", "pgmigrate_", "pgscan_", "pgsteal_", "thp_", "numa_hit"},
               has) &&
           !std::ranges::any_of(
               std::array{"anon_thp", "total_rss", "oom_group_kill", "under_oom", "interleave_hit"},
               has);
}

void add_vmstat(const Place& place, std::string_view text, Reading& reading) {
    reading.snapshot.vmstat = parse_counters(place, text);
}

template <auto key_of>
Claim claim_by(std::string_view line, LineContext& /*context*/) {
    return key_of(line);
}

template <auto parse>
void add_facts(const Place& /*place*/, std::string_view text, Reading& reading) {
    parse(text, reading.facts);
}

void add_meminfo(const Place& /*place*/, std::string_view text, Reading& reading) {
    auto meminfo = parse_meminfo(text);
    reading.facts.meminfo = std::move(meminfo.fields);
    if (meminfo.pool)
        reading.snapshot.pools = {*meminfo.pool};
    if (meminfo.has_other_pools)
        reading.caveats.emplace_back("huge pages of other sizes, which meminfo does not count");
}

// As sysctl prints it, or grep: "vm.name = 5", "/proc/sys/vm/name:5".
std::optional<std::pair<std::string_view, std::uint64_t>> to_sysctl(std::string_view line) {
    line = trim(line);
    if (line.starts_with("/proc/sys/"))
        line = text_after(line, "/proc/sys/").value_or("");
    if (!line.starts_with("vm") && !line.starts_with("kernel"))
        return std::nullopt;
    const auto end = std::min(line.find_first_of(":="), line.size());
    std::string path(trim(line.substr(0, end)));
    std::ranges::replace(path, '.', '/');
    const auto* known = std::ranges::find(sysctl_paths, path);
    const auto value = to_number(trim(line.substr(std::min(end + 1, line.size()))));
    if (!value || known == sysctl_paths.end())
        return std::nullopt;
    return std::pair(known->substr(known->find('/') + 1), *value);
}

// A configuration file says what was meant, and not what is.
Claim claim_sysctl(std::string_view line, LineContext& context) {
    const auto sysctl = to_sysctl(line);
    return sysctl && !contains(context.label, ".conf") ? Claim(sysctl->first) : std::nullopt;
}

void add_sysctls(const Place& /*place*/, std::string_view text, Reading& reading) {
    for (const auto line : split(text, '\n'))
        if (const auto sysctl = to_sysctl(line))
            reading.snapshot.sysctls.emplace(*sysctl);
}

// The files for CPU and I/O look the same.
Claim claim_psi(std::string_view line, LineContext& context) {
    return contains(line, " avg10=") && contains(context.label, "pressure/memory")
               ? Claim(take_word(line))
               : std::nullopt;
}

void add_psi(const Place& /*place*/, std::string_view text, Reading& reading) {
    reading.snapshot.psi = parse_psi(text);
}

// uname -a has the host's name where /proc/version has the word "version".
std::string release_in(std::string_view version) {
    const auto system = take_word(version);
    take_word(version);
    const auto release = take_word(version);
    return system == "Linux" && starts_like(release, "9.9") && contains(version, "#")
               ? printable(release.substr(0, 64))
               : "";
}

Claim claim_version(std::string_view line, LineContext& /*context*/) {
    return line.starts_with("Linux ") && !release_in(line).empty() ? Claim("Linux") : std::nullopt;
}

void add_version(const Place& /*place*/, std::string_view text, Reading& reading) {
    reading.snapshot.kernel_release = release_in(text);
}

template <auto key_of, auto parse>
constexpr TextFormat holders_format(std::string_view name) {
    return {name, claim_by<key_of>, add_facts<parse>, nullptr, false, true, true};
}

constexpr std::array formats = {
    TextFormat{"zoneinfo", claim_zoneinfo, add_zoneinfo},
    TextFormat{"buddyinfo", claim_buddyinfo, add_buddyinfo},
    TextFormat{"pagetypeinfo", claim_pagetypeinfo, add_pagetypeinfo,
               [](std::string_view text) { return contains(text, ", type"); }},
    TextFormat{"vmstat", claim_vmstat, add_vmstat, is_vmstat, true, false, true},
    TextFormat{"meminfo", claim_by<meminfo_key>, add_meminfo, nullptr, false, true},
    holders_format<slabinfo_key, parse_slabinfo>("slabinfo"),
    holders_format<slabtop_key, parse_slabtop>("slabtop"),
    holders_format<vmallocinfo_key, parse_vmallocinfo>("vmallocinfo"),
    holders_format<allocinfo_key, parse_allocinfo>("allocinfo"),
    TextFormat{"sysctl", claim_sysctl, add_sysctls, nullptr, false},
    TextFormat{"pressure/memory", claim_psi, add_psi, nullptr, false},
    TextFormat{"version", claim_version, add_version, nullptr, false},
};

}  // namespace

std::span<const TextFormat> text_formats() {
    return formats;
}

}  // namespace pagetune
