// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pagetune {

constexpr bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string lower_case(std::string_view text);

// Removes and returns the first word. Empty when there is none.
std::string_view take_word(std::string_view& text);

// Decimal digits and nothing else.
std::optional<std::uint64_t> to_number(std::string_view text);

// Escapes control characters and invalid UTF-8, which a terminal would act on.
std::string printable(std::string_view text);

// For messages: in quotes, and cut short if long.
std::string quote(std::string_view text);

// One word for a POSIX shell.
std::string shell_word(std::string_view text);

}  // namespace pagetune
