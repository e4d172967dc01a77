// SPDX-License-Identifier: GPL-2.0-only
#include <fmt/format.h>
#include <linux/pagetune.h>

#include <bit>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "parse/lines.hpp"
#include "parse/snapshot_file.hpp"
#include "parse/snapshot_keys.hpp"

namespace pagetune {
namespace {

// Not the ordered kind: its objects take quadratic time to fill.
using Json = nlohmann::json;

using namespace snapshot_format;

// A document takes some 100 bytes for each value, and its objects are dearer still in time.
// The largest machine needs a tenth of this beside its pagesets.
constexpr std::size_t document_budget = 500'000;
constexpr std::size_t object_cost = 20;
constexpr int deepest_nesting = 32;

struct OtherVersion {};

void require(bool valid, std::string_view key) {
    if (!valid)
        throw std::invalid_argument(fmt::format("{} is missing or has a bad value", quote(key)));
}

template <typename Type>
Type decode(const Json& json, std::string_view key) {
    Type value{};
    if constexpr (std::is_same_v<Type, bool>) {
        require(json.is_boolean(), key);
        value = json.get<bool>();
    } else if constexpr (std::is_signed_v<Type>) {
        require(json.is_number_integer() && std::abs(json.get<double>()) <= INT32_MAX + 1.0, key);
        value = json.get<Type>();
    } else if constexpr (std::is_integral_v<Type>) {
        require(json.is_number_unsigned() && std::in_range<Type>(json.get<std::uint64_t>()), key);
        value = json.get<Type>();
    } else if constexpr (std::is_same_v<Type, HolderKind>) {
        const auto* found = std::ranges::find(holder_kind_names, decode<std::string>(json, key));
        require(found != holder_kind_names.end(), key);
        value = static_cast<HolderKind>(found - holder_kind_names.begin());
    } else if constexpr (Scalar<Type>) {
        require(json.is_string(), key);
        value = printable(json.get_ref<const std::string&>());
    } else if constexpr (Optional<Type>) {
        if (!json.is_null())
            value = decode<typename Type::value_type>(json, key);
    } else if constexpr (Map<Type>) {
        require(json.is_object(), key);
        for (const auto& [label, item] : json.items()) {
            using Key = typename Type::key_type;
            const auto number = std::is_integral_v<Key> ? to_number(label) : std::nullopt;
            const auto stored = number ? Json(*number) : Json(label);
            value[decode<Key>(stored, key)] = decode<typename Type::mapped_type>(item, label);
        }
    } else if constexpr (std::ranges::range<Type>) {
        require(json.is_array(), key);
        for (const auto& item : json)
            value.insert(value.end(), decode<typename Type::value_type>(item, key));
    } else {
        require(json.is_object(), key);
        for_each_key(value, [&]<typename Member>(const char* own_key, Member& member, Need need) {
            const auto found = json.find(own_key);
            require(found != json.end() || need == optional, own_key);
            if (found != json.end())
                member = decode<Member>(*found, own_key);
        });
    }
    return value;
}

Switches decode_switches(const Json& document) {
    Switches switches;
    for (const auto& [key, object] : document.items()) {
        if (!object.is_object() || !object.contains("enabled"))
            continue;
        auto& state = switches[printable(key)];
        state.enabled = decode<bool>(object["enabled"], key);
        for (const auto& [counter, count] : object.items())
            if (count.is_number())
                state.counts[printable(counter)] = decode<std::uint64_t>(count, counter);
    }
    return switches;
}

void check_bounds(const History& history) {
    constexpr std::uint64_t latest_ms = std::uint64_t{1} << 46;
    std::uint64_t reached = 0;
    for (const auto& minute : history.minutes) {
        require(reached <= minute.start_ms && minute.start_ms <= minute.end_ms, "start_ms");
        reached = minute.end_ms;
    }
    require(std::max(reached, history.now_ms) < latest_ms, "now_ms");
    for (const auto& [kind, totals] : history.totals)
        require(totals.histogram.size() == PAGETUNE_HISTOGRAM_BUCKETS, "histogram");
}

// The bounds that the /proc parsers keep to, and that sums and shifts rely on.
void check_bounds(const Snapshot& snapshot) {
    require(std::has_single_bit(snapshot.page_size) && snapshot.page_size >= 4096 &&
                snapshot.page_size <= 262144,
            "page_size");
    require(snapshot.zones.size() <= 8192 && snapshot.free_areas.size() <= 8192, "zones");
    std::set<std::pair<Id, std::string>> seen;
    for (const auto& zone : snapshot.zones) {
        require(seen.emplace(zone.node, zone.name).second && zone.node <= max_id, "node");
        require(std::max({zone.managed_pages, zone.free_pages, zone.min_watermark,
                          zone.low_watermark, zone.high_watermark, zone.held_pages}) <= max_pages,
                "managed_pages");
        require(!zone.cpus.empty() && zone.cpus.back().cpu <= max_id &&
                    std::ranges::adjacent_find(zone.cpus, std::greater_equal(), &Pageset::cpu) ==
                        zone.cpus.end(),
                "cpus");
    }
    const auto& account = snapshot.memory.account;
    require(account.holders.size() <= 8192 && account.total_kib <= max_pages, "holders");
    for (const auto& holder : account.holders)
        require(holder.kib <= max_pages, "kib");
    if (snapshot.history)
        check_bounds(*snapshot.history);
    for (const auto& pool : snapshot.pools)
        require(std::has_single_bit(pool.size), "size");
    for (const auto* areas : {&snapshot.free_areas, &snapshot.free_types})
        for (const auto& area : *areas)
            require(!area.by_order.empty() && area.by_order.size() <= 20 &&
                        std::ranges::max(area.by_order) <= max_pages,
                    "by_order");
}

// Takes each pageset and minute out of the document as soon as it is parsed: they are nearly all
// of a file.
// NOLINTNEXTLINE(bugprone-exception-escape): the library's empty document cannot throw
struct Reading {
    Json document;            // set once it is complete
    std::vector<Zone> lists;  // only their pagesets
    std::vector<Minute> minutes;
    std::string top_key;
    std::string history_key;
    std::string zone_key;
    std::size_t spent = 0;
    std::size_t spent_before_record = 0;
};

// Returns whether the parser should keep what it has just read.
bool take(Reading& reading, int depth, Json::parse_event_t event, Json& parsed) {
    using Event = Json::parse_event_t;
    const bool in_zones = reading.top_key == "zones";
    const bool is_pageset = in_zones && depth == 4 && !reading.lists.empty() &&
                            (reading.zone_key == "cpus" || reading.zone_key == "offline_cpus");
    const bool is_minute =
        reading.top_key == "history" && depth == 3 && reading.history_key == "minutes";
    if (event == Event::key && depth <= 3) {
        (depth == 1   ? reading.top_key
         : depth == 2 ? reading.history_key
                      : reading.zone_key) = parsed.get<std::string>();
    } else if (event == Event::value && depth == 1 && reading.top_key == "version") {
        // At once, since what follows may be laid out differently.
        if (decode<std::uint64_t>(parsed, "version") != version)
            throw OtherVersion();
    } else if (event == Event::object_start && in_zones && depth == 2) {
        reading.lists.emplace_back();
    } else if (event == Event::object_start && (is_pageset || is_minute)) {
        reading.spent_before_record = reading.spent;
    } else if (event == Event::object_end && is_pageset) {
        auto& zone = reading.lists.back();
        (reading.zone_key == "cpus" ? zone.cpus : zone.offline_cpus)
            .push_back(decode<Pageset>(parsed, reading.zone_key));
        reading.spent = reading.spent_before_record;
        return false;
    } else if (event == Event::object_end && is_minute) {
        require(reading.minutes.size() <= PAGETUNE_HISTORY_MINUTES, "minutes");
        reading.minutes.push_back(decode<Minute>(parsed, "minutes"));
        reading.spent = reading.spent_before_record;
        return false;
    } else if (event == Event::object_end && depth == 0) {
        reading.document = std::move(parsed);
    }
    reading.spent += event == Event::object_start ? object_cost : event == Event::key ? 0 : 1;
    if (reading.spent > document_budget || depth > deepest_nesting)
        throw std::invalid_argument("this holds more than any machine's snapshot does");
    return true;
}

Snapshot read_document(std::string_view text) {
    Reading reading;
    try {
        std::ignore = Json::parse(text, std::bind_front(take, std::ref(reading)));
    } catch (const Json::parse_error&) {
        // A shell prompt may follow it.
        if (reading.document.is_null())
            throw;
    }
    const auto& json = reading.document;
    require(json.contains("format") && json["format"] == name, "format");
    require(json.contains("version") && json["version"] == version, "version");
    auto snapshot = decode<Snapshot>(json, "snapshot");
    snapshot.switches = decode_switches(json);
    require(snapshot.zones.size() == reading.lists.size(), "zones");
    for (std::size_t zone = 0; zone < reading.lists.size(); zone++) {
        snapshot.zones[zone].cpus = std::move(reading.lists[zone].cpus);
        snapshot.zones[zone].offline_cpus = std::move(reading.lists[zone].offline_cpus);
    }
    if (snapshot.history)
        snapshot.history->minutes = std::move(reading.minutes);
    check_bounds(snapshot);
    return snapshot;
}

}  // namespace

Snapshot parse_snapshot(std::string_view file, std::string_view text) {
    const auto refuse = [&](std::string_view problem, const char* remedy) {
        return Error(Exit::usage, fmt::format("{}: {}", file, problem), remedy);
    };
    constexpr auto not_ours = "Give a file that pagetune snapshot wrote.";
    const auto mark = fmt::format("\"{}\"", name);
    const auto first_mark = text.find(mark);
    if (first_mark == std::string_view::npos)
        throw refuse("this is no snapshot, or only the start of one", not_ours);
    if (text.find(mark, first_mark + 1) != std::string_view::npos)
        throw refuse("this holds more than one snapshot", "Give each a file of its own.");
    try {
        return read_document(text);
    } catch (const OtherVersion&) {
        throw refuse("this snapshot is of another version", "Use a newer pagetune.");
    } catch (const Json::exception& error) {
        const std::string_view what = error.what();
        throw refuse(what.substr(what.find(' ') + 1, 160), "Give one whole snapshot.");
    } catch (const std::invalid_argument& error) {
        throw refuse(error.what(), not_ours);
    }
}

}  // namespace pagetune
