// SPDX-License-Identifier: GPL-2.0-only
#include "base/times.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace pagetune {
namespace {

constexpr std::uint64_t latest_second = 100'000'000'000;

std::optional<std::uint64_t> seconds_in(std::string_view unit) {
    static const std::map<std::uint64_t, Words> units = {{1, {"", "s", "sec", "second", "seconds"}},
                                                         {60, {"m", "min", "minute", "minutes"}},
                                                         {3600, {"h", "hr", "hour", "hours"}},
                                                         {86400, {"d", "day", "days"}},
                                                         {604800, {"w", "week", "weeks"}}};
    for (const auto& [seconds, names] : units)
        if (std::ranges::find(names, unit) != names.end())
            return seconds;
    return std::nullopt;
}

// "1h 30min"
std::optional<std::int64_t> to_seconds(std::string_view text) {
    std::uint64_t total = 0;
    do {
        const auto number = take_digits(text);
        const auto name = text.substr(0, text.find_first_of("0123456789"));
        const auto unit = seconds_in(trim(name));
        if (!number || !unit || *number > latest_second / *unit)
            return std::nullopt;
        total = std::min(total + *number * *unit, latest_second);
        text.remove_prefix(name.size());
    } while (!text.empty());
    return total;
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
    const bool found = text.ends_with(suffix);
    text = trim(text.substr(0, text.size() - (found ? suffix.size() : 0)));
    return found;
}

// Removes what the first of the patterns that fits has read into `fields`.
bool take_fields(std::string_view& text, std::initializer_list<const char*> patterns,
                 std::tm& fields) {
    const std::string whole(text);
    for (const auto* pattern : patterns) {
        auto read = fields;
        if (const auto* rest = strptime(whole.c_str(), pattern, &read)) {
            fields = read;
            text = trim(text.substr(rest - whole.c_str()));
            return true;
        }
    }
    return false;
}

std::optional<std::int64_t> to_calendar_time(std::string_view text, std::time_t now) {
    const bool is_utc = take_suffix(text, "utc") || take_suffix(text, "z");
    std::tm fields{};
    is_utc ? gmtime_r(&now, &fields) : localtime_r(&now, &fields);
    fields.tm_hour = fields.tm_min = fields.tm_sec = 0;
    int days = 0;
    bool has_date = take_fields(text, {"%Y-%m-%dt", "%Y-%m-%d", "%a %Y-%m-%d"}, fields);
    for (const auto& [word, distance] : {std::pair("yesterday", -1), {"today", 0}, {"tomorrow", 1}})
        if (!has_date && (has_date = take_fields(text, {word}, fields)))
            days = distance;
    const bool has_time = take_fields(text, {"%H:%M:%S", "%H:%M"}, fields);
    auto day = fields;
    timegm(&day);
    if (!text.empty() || !(has_date || has_time) || day.tm_mday != fields.tm_mday ||
        fields.tm_year < 70)
        return std::nullopt;
    fields.tm_mday += days;
    fields.tm_isdst = -1;
    return is_utc ? timegm(&fields) : std::mktime(&fields);
}

std::optional<std::int64_t> to_time(std::string_view text, std::int64_t now) {
    const bool is_past = text.starts_with('-') || take_suffix(text, " ago");
    if (!is_past && !text.starts_with('+') && !text.starts_with('@'))
        return to_calendar_time(text, now);
    const auto seconds = to_seconds(trim(text.substr(is_digit(text[0]) ? 0 : 1)));
    if (!seconds || text.starts_with('@'))
        return seconds;
    return now + (is_past ? -*seconds : *seconds);
}

}  // namespace

std::uint64_t parse_time(std::string_view what, std::string_view text, std::uint64_t now_ms) {
    const auto lower = lower_case(trim(text));
    if (lower == "now")
        return now_ms;
    const auto time = to_time(lower, static_cast<std::int64_t>(now_ms / 1000));
    if (!time)
        throw Error(Exit::usage, fmt::format("{}: {} is not a time", what, quote(text)),
                    R"(Write it like 02:30, "yesterday 22:00", "2026-03-01 02:30" or -2h.)");
    return 1000 * std::max<std::int64_t>(*time, 0);
}

std::string format_time(std::uint64_t time_ms, const char* pattern) {
    const auto seconds = static_cast<std::time_t>(std::min((time_ms + 500) / 1000, latest_second));
    std::tm fields{};
    std::array<char, 64> text{};
    localtime_r(&seconds, &fields);
    return {text.data(), std::strftime(text.data(), text.size(), pattern, &fields)};
}

std::string format_minute(std::uint64_t time_ms, std::uint64_t now_ms) {
    const bool is_today = format_time(time_ms, "%F") == format_time(now_ms, "%F");
    return format_time(time_ms, is_today ? "%R" : "%F %R");
}

}  // namespace pagetune
