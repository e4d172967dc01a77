// SPDX-License-Identifier: GPL-2.0-only
#include "model/snapshot_file.hpp"

#include <fmt/format.h>

#include <bit>
#include <nlohmann/json.hpp>

#include "model/error.hpp"
#include "model/lines.hpp"
#include "model/text.hpp"

namespace pagetune {
namespace {

// Not the ordered kind: its objects take quadratic time to fill.
using Json = nlohmann::json;

constexpr auto format_name = "pagetune-snapshot";
constexpr std::uint64_t format_version = 1;

// Names each stored member once, for both writing and reading. The names are the format.
template <typename Record, typename Visit>
void for_each_field(Record& it, const Visit& visit) {
    using Type = std::remove_const_t<Record>;
#define FIELD(name) visit(#name, it.name)
    if constexpr (std::is_same_v<Type, Override>) {
        FIELD(batch), FIELD(high);
    } else if constexpr (std::is_same_v<Type, Pageset>) {
        FIELD(cpu), FIELD(count), FIELD(batch), FIELD(high), FIELD(high_min), FIELD(high_max);
        FIELD(wanted), FIELD(lasting), FIELD(expires_ms), FIELD(bypass);
    } else if constexpr (std::is_same_v<Type, Limits>) {
        FIELD(batch), FIELD(high), FIELD(high_max);
    } else if constexpr (std::is_same_v<Type, Zone>) {
        FIELD(node), FIELD(name), FIELD(managed_pages), FIELD(free_pages), FIELD(low_watermark);
        FIELD(cpus), FIELD(offline_cpus), FIELD(kernel), FIELD(overwrites), FIELD(allow_large);
    } else if constexpr (std::is_same_v<Type, FreeArea>) {
        FIELD(node), FIELD(zone), FIELD(by_order), FIELD(type), FIELD(capped);
    } else if constexpr (std::is_same_v<Type, Topology>) {
        FIELD(node_cpus), FIELD(possible), FIELD(nohz_full), FIELD(domain_isolated),
            FIELD(isolated);
    } else if constexpr (std::is_same_v<Type, Feature>) {
        FIELD(name), FIELD(available), FIELD(reason);
    } else if constexpr (std::is_same_v<Type, Hook>) {
        FIELD(name), FIELD(attached), FIELD(kept);
    } else if constexpr (std::is_same_v<Type, ClearPlan>) {
        FIELD(method), FIELD(extent);
    } else if constexpr (std::is_same_v<Type, AutoPlans>) {
        FIELD(huge), FIELD(gigantic);
    } else if constexpr (std::is_same_v<Type, Hugeclear>) {
        FIELD(mode), FIELD(plans), FIELD(calibrated), FIELD(clears_twice), FIELD(has_clzero);
        FIELD(cleared), FIELD(skipped), FIELD(left_to_kernel);
    } else {
        FIELD(from_module), FIELD(temporary), FIELD(kernel_release), FIELD(page_size);
        FIELD(page_size_assumed), FIELD(zones), FIELD(topology), FIELD(features);
        FIELD(free_areas), FIELD(free_types), FIELD(vmstat), FIELD(sysctls), FIELD(numa_counters);
        FIELD(hooks), FIELD(hugeclear);
    }
#undef FIELD
}

template <typename Type>
concept Scalar = std::is_integral_v<Type> || std::is_same_v<Type, std::string>;
template <typename Type>
concept Optional = requires(Type value) {
    value.has_value();
};
template <typename Type>
concept Map = requires {
    typename Type::mapped_type;
};

template <typename Type>
Json encode(const Type& value) {
    Json json = Json::object();
    if constexpr (Scalar<Type>) {
        json = value;
    } else if constexpr (Optional<Type>) {
        json = value ? encode(*value) : Json();
    } else if constexpr (Map<Type>) {
        for (const auto& [key, item] : value)
            json[fmt::to_string(key)] = encode(item);
    } else if constexpr (std::ranges::range<Type>) {
        json = Json::array();
        for (const auto& item : value)
            json.push_back(encode(item));
    } else {
        for_each_field(value, [&](const char* key, const auto& item) { json[key] = encode(item); });
    }
    return json;
}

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
    } else if constexpr (std::is_integral_v<Type>) {
        require(json.is_number_unsigned() && std::in_range<Type>(json.get<std::uint64_t>()), key);
        value = json.get<Type>();
    } else if constexpr (Scalar<Type>) {
        require(json.is_string(), key);
        value = printable(json.get_ref<const std::string&>());
    } else if constexpr (Optional<Type>) {
        if (!json.is_null())
            value = decode<typename Type::value_type>(json, key);
    } else if constexpr (Map<Type>) {
        require(json.is_object(), key);
        for (const auto& [name, item] : json.items()) {
            using Key = typename Type::key_type;
            const auto number = std::is_integral_v<Key> ? to_number(name) : std::nullopt;
            const auto stored = number ? Json(*number) : Json(name);
            value[decode<Key>(stored, key)] = decode<typename Type::mapped_type>(item, name);
        }
    } else if constexpr (std::ranges::range<Type>) {
        require(json.is_array(), key);
        for (const auto& item : json)
            value.insert(value.end(), decode<typename Type::value_type>(item, key));
    } else {
        require(json.is_object(), key);
        for_each_field(value, [&]<typename Member>(const char* name, Member& member) {
            require(json.contains(name), name);
            member = decode<Member>(json[name], name);
        });
    }
    return value;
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
        require(std::max({zone.managed_pages, zone.free_pages, zone.low_watermark}) <= most_pages,
                "managed_pages");
        require(!zone.cpus.empty() && zone.cpus.back().cpu <= max_id &&
                    std::ranges::adjacent_find(zone.cpus, std::greater_equal(), &Pageset::cpu) ==
                        zone.cpus.end(),
                "cpus");
    }
    for (const auto* areas : {&snapshot.free_areas, &snapshot.free_types})
        for (const auto& area : *areas)
            require(!area.by_order.empty() && area.by_order.size() <= 20 &&
                        std::ranges::max(area.by_order) <= most_pages,
                    "by_order");
}

}  // namespace

std::string write_snapshot(const Snapshot& snapshot) {
    auto json = encode(snapshot);
    json["format"] = format_name;
    json["version"] = format_version;
    return json.dump(1, ' ', true, Json::error_handler_t::replace) + '\n';
}

Snapshot parse_snapshot(std::string_view file, std::string_view text) {
    const auto refuse = [&](std::string_view problem, const char* remedy) {
        return Error(Exit::usage, fmt::format("{}: {}", file, problem), remedy);
    };
    try {
        const auto json = Json::parse(text);
        require(json.contains("format") && json["format"] == format_name, "format");
        require(json.contains("version"), "version");
        if (decode<std::uint64_t>(json["version"], "version") != format_version)
            throw refuse("this snapshot is of another version", "Use a newer pagetune.");
        auto snapshot = decode<Snapshot>(json, "snapshot");
        check_bounds(snapshot);
        return snapshot;
    } catch (const Json::exception& error) {
        const std::string_view what = error.what();
        throw refuse(what.substr(what.find(' ') + 1, 160), "Give one whole snapshot.");
    } catch (const std::invalid_argument& error) {
        throw refuse(error.what(), "Give a file that pagetune snapshot wrote.");
    }
}

}  // namespace pagetune
