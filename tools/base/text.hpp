// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pagetune {

using Words = std::vector<std::string_view>;

constexpr bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

constexpr const char* on_off(bool on) {
    return on ? "on" : "off";
}

// What precedes the first of `ends`. A string's own find_first_of() calls memchr() for each byte.
constexpr std::string_view text_before_any(std::string_view text, std::string_view ends) {
    return {text.begin(), std::ranges::find_first_of(text, ends)};
}

// What follows the first `marker`.
inline std::optional<std::string_view> text_after(std::string_view text, std::string_view marker) {
    const auto at = text.find(marker);
    return at == std::string_view::npos ? std::nullopt
                                        : std::optional(text.substr(at + marker.size()));
}

void replace_all(std::string& text, std::string_view from, std::string_view to);

// Whether it starts like `pattern`, in which 9 stands for any digit.
bool starts_like(std::string_view text, std::string_view pattern);

// Whether it has words, and each is a number.
bool is_all_numbers(std::string_view text);

inline std::string_view trim(std::string_view text) {
    while (!text.empty() && is_blank(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back()))
        text.remove_suffix(1);
    return text;
}

std::vector<std::string_view> split(std::string_view text, char separator);
std::string lower_case(std::string_view text);

// Removes and returns the first word. Empty when there is none.
inline std::string_view take_word(std::string_view& text) {
    std::size_t start = 0;
    while (start < text.size() && is_blank(text[start]))
        start++;
    std::size_t end = start;
    while (end < text.size() && !is_blank(text[end]))
        end++;
    const auto word = text.substr(start, end - start);
    text.remove_prefix(end);
    return word;
}

// Decimal digits and nothing else.
inline std::optional<std::uint64_t> to_number(std::string_view text) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end())
        return std::nullopt;
    return value;
}

// Removes and returns the number that the text starts with.
std::optional<std::uint64_t> take_digits(std::string_view& text, int base = 10);

// Undoes what editors and web pages do to text: byte-order marks, UTF-16, no-break spaces.
std::string plain_text(std::string bytes);

// Escapes control characters and invalid UTF-8, which a terminal would act on.
std::string printable(std::string_view text);

// Both take printable text, and count a terminal's columns.
std::size_t display_width(std::string_view text);
std::string_view cut_to_width(std::string_view text, std::size_t columns);

// `valid` is not empty.
std::string_view nearest_word(std::string_view word, const Words& valid);
// Whether `word` is near enough that `meant` is worth suggesting.
bool is_misspelling(std::string_view word, std::string_view meant);

// For messages: in quotes, and cut short if long.
std::string quote(std::string_view text);

// One word for a POSIX shell.
std::string shell_word(std::string_view text);

}  // namespace pagetune
