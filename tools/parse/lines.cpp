// SPDX-License-Identifier: GPL-2.0-only
#include "parse/lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace pagetune {

Lines::Lines(const Place& place, std::string_view text, std::string_view kind)
    : file_(place.file), rest_(text), kind_(kind), number_(place.first_line - 1) {}

bool Lines::next(std::string_view& line) {
    while (!rest_.empty()) {
        const auto end = std::min(rest_.find('\n'), rest_.size());
        line = trim(rest_.substr(0, end));
        rest_.remove_prefix(std::min(end + 1, rest_.size()));
        number_++;
        if (!line.empty())
            return true;
    }
    return false;
}

std::string_view Lines::peek() const {
    const auto rest = trim(rest_);
    return rest.substr(0, rest.find('\n'));
}

Error Lines::error(std::string_view problem) const {
    return {Exit::usage,
            fmt::format("{}:{}: {}", file_, std::max<std::size_t>(number_, 1), problem),
            fmt::format("Give one whole copy of /proc/{}.", kind_)};
}

std::uint64_t Lines::take_number(std::string_view& rest, std::uint64_t most) const {
    const auto word = take_word(rest);
    const auto value = to_number(word);
    if (!value || *value > most)
        throw error(word.empty()
                        ? "a number is missing"
                        : fmt::format("{} is not a number from 0 to {}", quote(word), most));
    return *value;
}

bool Lines::take_zone_heading(std::string_view& line, Id& node, std::string& zone) const {
    auto rest = line;
    if (take_word(rest) != "Node")
        return false;
    auto number = take_word(rest);
    if (!number.ends_with(','))
        return false;
    number.remove_suffix(1);
    if (take_word(rest) != "zone") {
        if (to_number(number) && trim(rest_).empty())
            throw error("the text is cut off in the heading of a zone");
        return false;
    }
    node = static_cast<Id>(take_number(number, max_id));

    auto name = take_word(rest);
    if (name.ends_with(','))
        name.remove_suffix(1);
    const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (name.empty() || name.size() > 32 || !std::ranges::all_of(name, plain))
        throw error(fmt::format("{} is not the name of a zone", quote(name)));
    zone = name;
    line = trim(rest);
    return true;
}

}  // namespace pagetune
