// SPDX-License-Identifier: GPL-2.0-only
#include "base/id_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"

namespace pagetune {

std::optional<IdList> parse_id_list(std::string_view text) {
    if (text.empty())
        return IdList();
    std::vector<std::pair<Id, Id>> ranges;
    for (const auto range : split(text, ',')) {
        const auto dash = range.find('-');
        const auto first = to_number(range.substr(0, dash));
        const auto last =
            dash == std::string_view::npos ? first : to_number(range.substr(dash + 1));
        if (!first || !last || *first > *last || *last > max_id)
            return std::nullopt;
        ranges.emplace_back(*first, *last);
    }

    // In order, so that overlapping ranges cost nothing.
    std::ranges::sort(ranges);
    IdList ids;
    Id next = 0;
    for (const auto& [first, last] : ranges)
        for (next = std::max(next, first); next <= last; next++)
            ids.insert(ids.end(), next);
    return ids;
}

std::string format_id_list(const IdList& ids) {
    std::string text;
    for (auto id = ids.begin(); id != ids.end();) {
        const Id first = *id;
        Id last = first;
        while (++id != ids.end() && *id == last + 1)
            last++;
        text += fmt::format("{}{}", text.empty() ? "" : ",", first);
        if (last > first)
            text += fmt::format("-{}", last);
    }
    return text;
}

std::string abbreviate_id_list(const IdList& ids) {
    constexpr std::size_t longest = 22;
    auto text = format_id_list(ids);
    if (text.size() <= longest)
        return text;
    return fmt::format("{},... ({})", text.substr(0, text.rfind(',', longest / 2)), ids.size());
}

IdList operator|(IdList left, const IdList& right) {
    left.insert(right.begin(), right.end());
    return left;
}

IdList operator-(IdList left, const IdList& right) {
    for (const Id id : right)
        left.erase(id);
    return left;
}

}  // namespace pagetune
