// SPDX-License-Identifier: GPL-2.0-only
#include "base/text.hpp"

#include <fmt/core.h>

#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>
#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>
#include <system_error>
#include <utility>

#include "base/encoding.hpp"

namespace pagetune {
namespace {

constexpr auto terminal_encoding = "UTF-8";

const std::uint8_t* units_of(std::string_view text) {
    return reinterpret_cast<const std::uint8_t*>(text.data());
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from.substr(0, 64)) {
        auto diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); i++)
            diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1,
                                                       diagonal + (letter == to[i - 1] ? 0 : 1)}));
    }
    return row.back();
}

}  // namespace

void replace_all(std::string& text, std::string_view from, std::string_view to) {
    if (!contains(text, from))
        return;
    std::string result;
    std::string_view rest = text;
    for (auto at = rest.find(from); at != std::string_view::npos; at = rest.find(from)) {
        result.append(rest.substr(0, at)).append(to);
        rest.remove_prefix(at + from.size());
    }
    text = result.append(rest);
}

bool starts_like(std::string_view text, std::string_view pattern) {
    return std::ranges::equal(text.substr(0, pattern.size()), pattern, [](char c, char like) {
        return like == '9' ? is_digit(c) : c == like;
    });
}

bool is_all_numbers(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return is_digit(c) || is_blank(c); }) &&
           !trim(text).empty();
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (auto end = text.find(separator); end != std::string_view::npos;
         end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    parts.push_back(text);
    return parts;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower)
        c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return lower;
}

std::optional<std::uint64_t> take_digits(std::string_view& text, int base) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
    if (error != std::errc())
        return std::nullopt;
    text.remove_prefix(end - text.begin());
    return value;
}

std::string plain_text(std::string bytes) {
    bytes = std::string(Utf8Decoder().decode(bytes));
    for (auto at = bytes.find("\xc2\xa0"); at != std::string::npos; at = bytes.find("\xc2\xa0", at))
        bytes[at] = bytes[at + 1] = ' ';
    return bytes;
}

std::string printable(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        ucs4_t letter = 0;
        const int length = u8_mbtoucr(&letter, units_of(text), text.size());
        const bool harmless =
            length > 0 && !uc_is_cntrl(letter) && !uc_is_property_bidi_control(letter);
        if (harmless)
            safe += text.substr(0, length);
        else
            safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
        text.remove_prefix(harmless ? length : 1);
    }
    return safe;
}

std::size_t display_width(std::string_view text) {
    return u8_width(units_of(text), text.size(), terminal_encoding);
}

std::string_view cut_to_width(std::string_view text, std::size_t columns) {
    std::size_t end = 0;
    for (std::size_t used = 0; end < text.size();) {
        ucs4_t letter = 0;
        const int length = u8_mbtouc(&letter, units_of(text.substr(end)), text.size() - end);
        used += std::max(uc_width(letter, terminal_encoding), 0);
        if (used > columns)
            break;
        end += length;
    }
    return text.substr(0, end);
}

std::string quote(std::string_view text) {
    constexpr std::size_t widest = 60;
    const auto safe = printable(text.substr(0, 8 * widest));
    const auto shown = cut_to_width(safe, widest);
    return fmt::format("'{}{}'", shown,
                       shown.size() < safe.size() || text.size() > 8 * widest ? "..." : "");
}

std::string_view nearest_word(std::string_view word, const Words& valid) {
    return std::ranges::min(valid, {}, [&](std::string_view v) { return edit_distance(word, v); });
}

bool is_misspelling(std::string_view word, std::string_view meant) {
    return 2 * edit_distance(word, meant) <= word.size();
}

std::string shell_word(std::string_view text) {
    const auto plain = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("_-+=.,/:@%").find(static_cast<char>(c)) != std::string_view::npos;
    };
    if (!text.empty() && std::ranges::all_of(text, plain))
        return std::string(text);
    std::string word = "'";
    for (const char c : text)
        word += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return word + "'";
}

}  // namespace pagetune
