// SPDX-License-Identifier: GPL-2.0-only
#include "parse/profile_file.hpp"

// toml++ 3.3 asserts on some malformed text, such as "[.]", just before it would report it.
#define TOML_ASSERT(condition) static_cast<void>(0)

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/pagetune.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/pool.hpp"

namespace pagetune {
namespace {

constexpr std::int64_t format_version = 1;
constexpr std::size_t largest_profile = 1 << 20;

// The TOML library recurses once for each part of a dotted key.
constexpr std::ptrdiff_t most_dots_on_a_line = 200;

// A value, and where it was written.
struct Entry {
    const toml::node& node;
    std::string file;
    std::string key;
};

std::string place_of(const Entry& entry) {
    return fmt::format("{}:{}", entry.file, std::max(entry.node.source().begin.line, 1U));
}

std::string origin_of(const Entry& entry) {
    return fmt::format("{}: {}", place_of(entry), entry.key);
}

Error bad_value(const Entry& entry, std::string_view problem) {
    return {Exit::usage, fmt::format("{} {}", origin_of(entry), problem),
            "See pagetune-profile(5)."};
}

std::string one_of(const Words& valid, std::string_view word, std::string_view place,
                   std::string_view kind) {
    auto name = lower_case(word);
    std::ranges::replace(name, '-', '_');
    if (std::ranges::find(valid, name) != valid.end())
        return name;
    const auto nearest = nearest_word(name, valid);
    // A value that is no misspelling may be nearest to its opposite, as "none" is to "all".
    const bool hint = kind == "key" || is_misspelling(name, nearest);
    throw Error(Exit::usage,
                fmt::format("{}: unknown {} {}{}", place, kind, quote(word),
                            hint ? "; the nearest is " + quote(nearest) : ""),
                fmt::format("Choose from {}.", fmt::join(valid, ", ")));
}

std::map<std::string, Entry> entries_of(const Entry& parent, const Words& keys) {
    if (!parent.node.is_table())
        throw bad_value(parent, "must be a table");
    std::map<std::string, Entry> entries;
    for (const auto& [written, node] : *parent.node.as_table()) {
        Entry entry{node, parent.file};
        entry.key = one_of(keys, written.str(), place_of(entry), "key");
        if (!entries.emplace(entry.key, entry).second)
            throw bad_value(entry, "is given twice");
    }
    return entries;
}

std::vector<Entry> items_of(const Entry& entry) {
    std::vector<Entry> items;
    if (!entry.node.is_array())
        return {entry};
    for (const auto& node : *entry.node.as_array())
        items.push_back({node, entry.file, entry.key});
    return items;
}

// 3, "0-3" and [0, "2-3"] are all fine.
std::string text_of(const Entry& entry) {
    std::string text;
    for (const auto& item : items_of(entry)) {
        if (!item.node.is_string() && !item.node.is_integer())
            throw bad_value(item, "must be a whole number, or text in quotes");
        text += item.node.is_string() ? item.node.as_string()->get()
                                      : fmt::to_string(item.node.as_integer()->get());
        text += ',';
    }
    return text.substr(0, text.size() - 1);
}

std::string word_of(const Entry& entry, const Words& valid) {
    if (entry.node.is_boolean())
        throw bad_value(entry, fmt::format("must be one of {}, in quotes", fmt::join(valid, ", ")));
    return one_of(valid, text_of(entry), place_of(entry), entry.key);
}

bool switch_of(const Entry& entry) {
    const auto number = entry.node.value_exact<std::int64_t>().value_or(-1);
    if (number == 0 || number == 1)
        return number == 1;
    return entry.node.is_boolean() ? entry.node.as_boolean()->get()
                                   : word_of(entry, {"on", "off"}) == "on";
}

LocatedText cpus_of(const Entry& entry, const Words& names) {
    const auto text = text_of(entry);
    if (text.empty() || std::isalpha(static_cast<unsigned char>(text[0])) == 0) {
        if (!parse_id_list(text))
            throw bad_value(entry, "must be a list like \"0-3,8\"");
        return {text, origin_of(entry)};
    }
    return {word_of(entry, names), origin_of(entry)};
}

ProfileRule read_rule(const Entry& table) {
    ProfileRule rule{.origins = {{"", origin_of(table)}}};
    for (const auto& [key, entry] : entries_of(table, {"node", "zone", "cpus", "batch", "high"})) {
        rule.origins[key] = origin_of(entry);
        if (key == "node")
            rule.nodes = parse_nodes(origin_of(entry), lower_case(text_of(entry)));
        else if (key == "zone")
            rule.zones = parse_zones(origin_of(entry), text_of(entry));
        else if (key == "cpus")
            rule.cpus = cpus_of(entry, {"all", "isolated", "housekeeping", "local"}).text;
        else if (key == "batch")
            rule.batch = parse_number(origin_of(entry), text_of(entry), 1, PAGETUNE_MAX_BATCH);
        else
            rule.high = text_of(entry);
    }
    if (!rule.batch && !rule.high)
        throw bad_value(table, "needs batch, high or both");
    return rule;
}

void add_rule(const Entry& table, Profile& profile) {
    if (profile.overrides.size() == PAGETUNE_MAX_RULES)
        throw bad_value(
            table, fmt::format("is one too many: a profile holds at most {}", PAGETUNE_MAX_RULES));
    profile.overrides.push_back(read_rule(table));
}

ProfilePool read_pool_table(const Entry& table) {
    const auto entries = entries_of(table, {"node", "size", "pages"});
    if (!entries.contains("size") || !entries.contains("pages"))
        throw bad_value(table, "needs both size and pages");
    ProfilePool pool{.origin = origin_of(table)};
    for (const auto& [key, entry] : entries) {
        if (key == "node")
            pool.nodes = parse_nodes(origin_of(entry), lower_case(text_of(entry)));
        else if (key == "size")
            pool.size = parse_bytes(origin_of(entry), text_of(entry));
        else
            pool.pages = parse_number(origin_of(entry), text_of(entry), 0, most_pool_pages);
    }
    return pool;
}

ClearPlan read_plan(const Entry& table) {
    const auto entries = entries_of(table, {"method", "extent"});
    if (!entries.contains("method"))
        throw bad_value(table, "needs a method");
    ClearPlan plan{word_of(entries.at("method"), {clear_methods.begin(), clear_methods.end()})};
    if (entries.contains("extent")) {
        const auto& entry = entries.at("extent");
        const auto bytes = parse_bytes(origin_of(entry), text_of(entry));
        if (bytes == 0 || bytes % 4096 != 0 || bytes > PAGETUNE_MAX_EXTENT)
            throw bad_value(entry, "must be a multiple of 4K, up to 32M");
        plan.extent = bytes;
    }
    return plan;
}

AutoPlans read_calibration(const Entry& table) {
    const auto entries = entries_of(table, {"huge", "gigantic"});
    if (entries.size() != 2)
        throw bad_value(table, "needs both huge and gigantic");
    return {read_plan(entries.at("huge")), read_plan(entries.at("gigantic"))};
}

// First, because a later version's keys would be unknown.
void check_version(const toml::table& root, std::string_view file) {
    for (const auto& [key, node] : root) {
        if (lower_case(key.str()) != "version")
            continue;
        const Entry entry{node, std::string(file), "version"};
        if (to_number(text_of(entry)) != format_version)
            throw bad_value(entry, "must be 1; a later one needs a newer pagetune");
    }
}

Profile read_profile(const Entry& root) {
    const auto entries = entries_of(
        root, {"version", "override", "allow_large", "bypass", "numa_stat", "hugeclear",
               "calibration", "attach", "guard", "shield", "give_way", "pool", "pool_zero"});
    if (!entries.contains("version"))
        throw Error(Exit::usage, root.file + ":1: there is no version",
                    "Start the profile with version = 1.");
    Profile profile;
    for (const auto& [key, entry] : entries) {
        if (key == "override")
            for (const auto& item : items_of(entry))
                add_rule(item, profile);
        else if (key == "pool")
            std::ranges::transform(items_of(entry), std::back_inserter(profile.pools),
                                   read_pool_table);
        else if (key == "allow_large")
            profile.allow_large = switch_of(entry);
        else if (key == "bypass" && !text_of(entry).empty())
            profile.bypass = cpus_of(entry, {"all", "isolated", "housekeeping"});
        else if (key == "guard")
            profile.guard = switch_of(entry);
        else if (key == "shield" && !text_of(entry).empty())
            profile.shield = cpus_of(entry, {"nohz_full", "isolated"});
        else if (key == "give_way")
            profile.give_way = switch_of(entry);
        else if (key == "numa_stat")
            profile.numa_stat = switch_of(entry);
        else if (key == "pool_zero")
            profile.pool_zero = switch_of(entry);
        else if (key == "hugeclear")
            profile.hugeclear = word_of(entry, {clear_modes.begin(), clear_modes.end()});
        else if (key == "calibration")
            profile.calibration = read_calibration(entry);
        else if (key == "attach")
            for (const auto& item : items_of(entry))
                profile.attach.insert(word_of(item, {hook_names.begin(), hook_names.end()}));
    }
    return profile;
}

std::string quoted_value(const std::string& text) {
    std::ostringstream out;
    out << toml::toml_formatter(toml::value(text), toml::format_flags::none);
    return out.str();
}

std::string write_rule(const ProfileRule& rule) {
    std::string text = "\n[[override]]\n";
    if (rule.nodes)
        text += fmt::format("node = \"{}\"\n", format_id_list(*rule.nodes));
    if (!rule.zones.empty())
        text +=
            fmt::format("zone = {}\n", quoted_value(fmt::to_string(fmt::join(rule.zones, ","))));
    text += fmt::format("cpus = {}\n", quoted_value(rule.cpus));
    if (rule.batch)
        text += fmt::format("batch = {}\n", *rule.batch);
    if (rule.high) {
        const auto pages = to_number(*rule.high);
        text +=
            fmt::format("high = {}\n", pages ? fmt::to_string(*pages) : quoted_value(*rule.high));
    }
    return text;
}

std::string write_plan(const ClearPlan& plan) {
    return fmt::format("{{ method = {}, extent = \"{}K\" }}", quoted_value(plan.method),
                       plan.extent / 1024);
}

// toml++ 3.3 has undefined behaviour on some other characters. Only a comment has use for them.
std::string as_ascii(std::string_view text) {
    std::string ascii(text);
    std::ranges::replace_if(
        ascii, [](unsigned char c) { return c >= 0x80; }, '?');
    return ascii;
}

}  // namespace

Profile parse_profile(std::string_view file, std::string_view text) {
    const auto too_many_dots = [](std::string_view line) {
        return std::ranges::count(line, '.') > most_dots_on_a_line;
    };
    if (text.size() > largest_profile || std::ranges::any_of(split(text, '\n'), too_many_dots))
        throw Error(Exit::usage, fmt::format("{} is too large for a profile", file),
                    "A profile takes up to 1 MiB, and 200 dots on a line.");
    try {
        const auto root = toml::parse(as_ascii(text));
        check_version(root, file);
        return read_profile({root, std::string(file), "the profile"});
    } catch (const toml::parse_error& error) {
        throw Error(Exit::usage,
                    fmt::format("{}:{}: {}", file, error.source().begin.line, error.description()),
                    "A profile is TOML; text goes in quotes. See pagetune-profile(5).");
    }
}

std::string write_profile(const Profile& profile) {
    auto text = fmt::format("version = {}\n", format_version);
    if (profile.allow_large)
        text += "allow_large = true\n";
    if (profile.guard)
        text += "guard = true\n";
    if (profile.bypass)
        text += fmt::format("bypass = {}\n", quoted_value(profile.bypass->text));
    if (profile.shield)
        text += fmt::format("shield = {}\n", quoted_value(profile.shield->text));
    if (profile.give_way)
        text += "give_way = true\n";
    if (profile.numa_stat)
        text += fmt::format("numa_stat = {}\n", *profile.numa_stat);
    if (profile.pool_zero)
        text += fmt::format("pool_zero = {}\n", *profile.pool_zero);
    text += fmt::format("hugeclear = {}\n", quoted_value(profile.hugeclear));
    std::vector<std::string> hooks(profile.attach.size());
    std::ranges::transform(profile.attach, hooks.begin(), quoted_value);
    text += fmt::format("attach = [{}]\n", fmt::join(hooks, ", "));
    if (profile.calibration)
        text += fmt::format("\n[calibration]\nhuge = {}\ngigantic = {}\n",
                            write_plan(profile.calibration->huge),
                            write_plan(profile.calibration->gigantic));
    for (const auto& rule : profile.overrides)
        text += write_rule(rule);
    for (const auto& pool : profile.pools)
        text += fmt::format("\n[[pool]]\nnode = \"{}\"\nsize = \"{}\"\npages = {}\n",
                            pool.nodes ? format_id_list(*pool.nodes) : "all",
                            format_size(pool.size), pool.pages);
    return text;
}

}  // namespace pagetune
