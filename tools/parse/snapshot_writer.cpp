// SPDX-License-Identifier: GPL-2.0-only
// Writes as it goes, with one record on each line, so that a large machine needs no document.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "parse/snapshot_file.hpp"
#include "parse/snapshot_keys.hpp"

namespace pagetune {
namespace {

using namespace snapshot_format;

std::string quoted_text(const std::string& text) {
    return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

template <typename Type>
void put(const Type& value, std::string& out);

// `gap` goes before the first key, and `later_gap` before the others.
void put_keys(const auto& record, const char* gap, const char* later_gap, std::string& out) {
    for_each_key(record, [&]<typename Member>(const char* key, const Member& member, Need need) {
        if (need == optional && member == Member())
            return;
        out.append(std::exchange(gap, later_gap)).append("\"").append(key).append("\": ");
        put(member, out);
    });
}

template <typename Type>
void put(const Type& value, std::string& out) {
    if constexpr (std::is_integral_v<Type>) {
        out += fmt::to_string(value);
    } else if constexpr (std::is_same_v<Type, HolderKind>) {
        out += quoted_text(name_of(value));
    } else if constexpr (Scalar<Type>) {
        out += quoted_text(value);
    } else if constexpr (Optional<Type>) {
        if (value)
            put(*value, out);
        else
            out += "null";
    } else if constexpr (Map<Type>) {
        const char* gap = "\n  ";
        out += '{';
        for (const auto& [key, item] : value) {
            out.append(std::exchange(gap, ",\n  ")).append(quoted_text(fmt::to_string(key)) + ": ");
            put(item, out);
        }
        out += '}';
    } else if constexpr (std::ranges::range<Type>) {
        constexpr bool records = !Scalar<typename Type::value_type>;
        const char* gap = records ? "\n  " : "";
        out += '[';
        for (const auto& item : value) {
            out += std::exchange(gap, records ? ",\n  " : ", ");
            put(item, out);
        }
        out += ']';
    } else {
        put_keys(value, "{", ", ", out);
        out += '}';
    }
}

}  // namespace

std::string write_snapshot(const Snapshot& snapshot) {
    auto out = fmt::format("{{\n \"format\": \"{}\",\n \"version\": {}", name, version);
    put_keys(snapshot, ",\n ", ",\n ", out);
    for (const auto& [key, state] : snapshot.switches) {
        out += fmt::format(",\n {}: {{\"enabled\": {}", quoted_text(key), state.enabled);
        for (const auto& [counter, count] : state.counts)
            out += fmt::format(", {}: {}", quoted_text(counter), count);
        out += '}';
    }
    out += "\n}\n";
    return out;
}

}  // namespace pagetune
