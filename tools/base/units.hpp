// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

// The parsers throw a usage error that names `what`, such as "--batch".
namespace pagetune {

using Milliseconds = std::chrono::milliseconds;

std::uint64_t parse_number(std::string_view what, std::string_view text, std::uint64_t least,
                           std::uint64_t most);

// "512K", "2M", "1GiB", or a number of bytes. All units are powers of 1024.
std::uint64_t parse_bytes(std::string_view what, std::string_view text);

// A number of pages, or a size that is a whole number of them.
std::uint32_t parse_pages(std::string_view what, std::string_view text, std::uint64_t page_size);

// "250ms", "1.5s", "5m", "1h30m", "2d", or a number of seconds; 1 ms to 30 days.
Milliseconds parse_duration(std::string_view what, std::string_view text);

std::string format_bytes(std::uint64_t bytes);
// Exact, and as parse_bytes() reads it: "2M".
std::string format_size(std::uint64_t bytes);
std::string format_nanoseconds(double nanoseconds);
std::string format_duration(Milliseconds duration);

// "1 page", "2 pages".
std::string plural(std::uint64_t count, std::string_view noun);

// part / whole, or 0 for an empty whole.
template <typename Part, typename Whole>
double ratio(Part part, Whole whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

}  // namespace pagetune
