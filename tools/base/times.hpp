// SPDX-License-Identifier: GPL-2.0-only
// Times of day, in milliseconds since 1970. They are read and written in the local time zone.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pagetune {

// As journalctl reads it: "2026-03-01 02:30", "02:30", "yesterday", "-2h", "10 min ago", "@1700".
std::uint64_t parse_time(std::string_view what, std::string_view text, std::uint64_t now_ms);

// With strftime()'s `pattern`, to the nearest second.
std::string format_time(std::uint64_t time_ms, const char* pattern);

// "02:58", after its date if that is not the one of `now_ms`.
std::string format_minute(std::uint64_t time_ms, std::uint64_t now_ms);

}  // namespace pagetune
