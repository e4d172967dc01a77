// SPDX-License-Identifier: GPL-2.0-only
#include "base/units.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace pagetune {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view decimal_digits = "0123456789.";

Error bad_value(std::string_view what, std::string_view text, std::string_view problem,
                std::string remedy) {
    return {Exit::usage, fmt::format("{}: {} {}", what, quote(text), problem), std::move(remedy)};
}

std::string_view take(std::string_view& text, std::size_t length) {
    const auto front = text.substr(0, length);
    text.remove_prefix(front.size());
    return front;
}

std::optional<double> take_decimal(std::string_view& text) {
    const auto number = take(text, text.find_first_not_of(decimal_digits));
    double value = 0;
    const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
    if (error != std::errc() || end != number.end())
        return std::nullopt;
    return value;
}

std::optional<double> bytes_per(std::string_view unit) {
    const auto lower = lower_case(trim(unit));
    if (lower.empty() || lower == "b")
        return 1;
    const auto power = std::string_view("kmgt").find(lower[0]);
    const auto rest = lower.substr(1);
    if (power == std::string_view::npos || !(rest.empty() || rest == "b" || rest == "ib"))
        return std::nullopt;
    return std::pow(1024, power + 1);
}

}  // namespace

std::uint64_t parse_number(std::string_view what, std::string_view text, std::uint64_t least,
                           std::uint64_t most) {
    const auto remedy = fmt::format("Give a whole number from {} to {}.", least, most);
    if (text.empty() || text.find_first_not_of(digits) != std::string_view::npos)
        throw bad_value(what, text, "is not a whole number", remedy);
    const auto value = to_number(text);
    if (!value || *value < least || *value > most)
        throw bad_value(what, text, "is out of range", remedy);
    return *value;
}

std::uint64_t parse_bytes(std::string_view what, std::string_view text) {
    constexpr double largest = 0x1p52;
    auto rest = text;
    const auto number = take_decimal(rest);
    const auto unit = bytes_per(rest);
    if (!number || !unit)
        throw bad_value(what, text, "is not a size", "Write it like 512K, 2M or 1G.");
    if (*number * *unit > largest)
        throw bad_value(what, text, "is out of range", "Give a smaller size.");
    return static_cast<std::uint64_t>(*number * *unit);
}

std::uint32_t parse_pages(std::string_view what, std::string_view text, std::uint64_t page_size) {
    constexpr auto most = std::numeric_limits<std::uint32_t>::max();
    if (text.find_first_not_of("0123456789.+-") == std::string_view::npos)
        return static_cast<std::uint32_t>(parse_number(what, text, 0, most));
    const auto bytes = parse_bytes(what, text);
    if (bytes % page_size != 0)
        throw bad_value(what, text, "is not a whole number of pages",
                        fmt::format("Give a multiple of {}.", format_bytes(page_size)));
    if (bytes / page_size > most)
        throw bad_value(what, text, "is out of range", "Give a smaller size.");
    return static_cast<std::uint32_t>(bytes / page_size);
}

Milliseconds parse_duration(std::string_view what, std::string_view text) {
    static const std::map<std::string_view, double> units = {
        {"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"min", 60e3}, {"h", 3600e3}, {"d", 86400e3}};
    double total = 0;
    auto rest = text;
    do {
        const bool first = rest.size() == text.size();
        const auto number = take_decimal(rest);
        const auto name = take(rest, rest.find_first_of(decimal_digits));
        const auto unit = units.find(first && name.empty() ? "s" : name);
        if (!number || unit == units.end())
            throw bad_value(what, text, "is not a duration", "Write it like 500ms, 30s, 5m or 1h.");
        total += *number * unit->second;
    } while (!rest.empty());
    if (total < 1 || total > 30 * units.at("d"))
        throw bad_value(what, text, "is out of range", "Give a duration from 1ms to 30d.");
    return Milliseconds(std::llround(total));
}

std::string format_bytes(std::uint64_t bytes) {
    static constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    auto value = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; value >= 1024; unit++)
        value /= 1024;
    const bool whole = value >= 100 || value == std::floor(value);
    return fmt::format("{:.{}f} {}", value, whole ? 0 : 1, units.at(unit));
}

std::string format_size(std::uint64_t bytes) {
    for (const auto& [shift, unit] : {std::pair{30, 'G'}, {20, 'M'}, {10, 'K'}})
        if (bytes > 0 && bytes >> shift << shift == bytes)
            return fmt::format("{}{}", bytes >> shift, unit);
    return std::to_string(bytes);
}

std::string format_nanoseconds(double nanoseconds) {
    static constexpr std::array units = {"ns", "us", "ms", "s"};
    std::size_t unit = 0;
    for (; std::abs(nanoseconds) >= 999.5 && unit + 1 < units.size(); unit++)
        nanoseconds /= 1000;
    if (std::abs(nanoseconds) >= 999.5)
        return fmt::format("{:.0f} s", nanoseconds);
    return fmt::format("{:.3g} {}", nanoseconds, units.at(unit));
}

std::string format_duration(Milliseconds duration) {
    if (duration.count() < 1000)
        return fmt::format("{}ms", duration.count());
    auto seconds = (duration.count() + 500) / 1000;
    std::string text;
    for (const auto& [length, unit] : {std::pair{86400, 'd'}, {3600, 'h'}, {60, 'm'}, {1, 's'}}) {
        if (seconds >= length)
            text += fmt::format("{}{}", seconds / length, unit);
        seconds %= length;
    }
    return text;
}

std::string plural(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace pagetune
