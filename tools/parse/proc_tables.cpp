// SPDX-License-Identifier: GPL-2.0-only
#include "parse/proc_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "parse/lines.hpp"

namespace pagetune {
namespace {

// No architecture has fewer, so a shorter line was cut.
constexpr std::size_t least_orders = 7;
constexpr std::size_t most_orders = 20;

bool is_counter_name(std::string_view word) {
    return word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") ==
           std::string_view::npos;
}

void take_counts(const Lines& lines, std::string_view line, FreeArea& area) {
    while (!(line = trim(line)).empty() && area.by_order.size() <= most_orders) {
        if (line.starts_with('>') && !area.type.empty()) {
            area.capped = true;
            line.remove_prefix(1);
        }
        area.by_order.push_back(lines.take_number(line, most_pages >> area.by_order.size()));
    }
}

std::vector<FreeArea> parse_areas(Lines lines, bool by_type) {
    std::vector<FreeArea> areas;
    std::set<std::tuple<Id, std::string, std::string>> seen;
    bool in_block_counts = false;
    for (std::string_view line; lines.next(line);) {
        FreeArea area;
        // Each node's free lists are followed by counts of its blocks.
        if (by_type && (line.starts_with("Number") || line.starts_with("Free")))
            in_block_counts = line.starts_with("Number");
        if (in_block_counts || !lines.take_zone_heading(line, area.node, area.zone))
            continue;
        if (by_type && take_word(line) != "type")
            throw lines.error("this is not pagetypeinfo");
        if (by_type)
            area.type = printable(take_word(line).substr(0, 32));
        take_counts(lines, line, area);
        const auto orders = areas.empty() ? area.by_order.size() : areas[0].by_order.size();
        if (area.by_order.size() != orders || orders < least_orders || orders > most_orders)
            throw lines.error("this zone does not have one count for each order");
        if (!seen.emplace(area.node, area.zone, area.type).second)
            throw lines.error(
                fmt::format("zone {} of node {} appears twice", area.zone, area.node));
        areas.push_back(std::move(area));
    }
    if (areas.empty())
        throw lines.error("the file ends without a zone");
    return areas;
}

}  // namespace

Counters parse_counters(std::string_view file, std::string_view text) {
    Lines lines(file, text, "vmstat");
    Counters counters;
    for (std::string_view line; lines.next(line);) {
        if (line.starts_with("Node "))
            throw lines.error("this is not vmstat");
        const auto name = take_word(line);
        const auto value = to_number(take_word(line));
        if (!value || !line.empty() || !is_counter_name(name))
            continue;
        // Some kernels print one name twice, but none prints this one twice.
        if (!counters.emplace(name, *value).second && name == "nr_free_pages")
            throw lines.error("the counters appear twice");
    }
    if (counters.empty())
        throw lines.error("the file ends without a counter");
    return counters;
}

Counters parse_psi(std::string_view text) {
    constexpr std::string_view key = "total=";
    Counters totals;
    for (auto line : split(text, '\n')) {
        const auto kind = take_word(line);
        const auto at = line.find(key);
        const auto total = at == std::string_view::npos
                               ? std::nullopt
                               : to_number(trim(line.substr(at + key.size())));
        if (total && (kind == "some" || kind == "full"))
            totals.emplace(kind, *total);
    }
    return totals;
}

std::vector<FreeArea> parse_buddyinfo(std::string_view file, std::string_view text) {
    return parse_areas(Lines(file, text, "buddyinfo"), false);
}

std::vector<FreeArea> parse_pagetypeinfo(std::string_view file, std::string_view text) {
    return parse_areas(Lines(file, text, "pagetypeinfo"), true);
}

std::vector<FreeArea> sum_over_types(const std::vector<FreeArea>& types) {
    std::vector<FreeArea> areas;
    for (const auto& type : types) {
        if (areas.empty() || areas.back().node != type.node || areas.back().zone != type.zone)
            areas.push_back(
                {type.node, type.zone, std::vector<std::uint64_t>(type.by_order.size())});
        auto& sum = areas.back();
        std::ranges::transform(sum.by_order, type.by_order, sum.by_order.begin(), std::plus());
        sum.capped |= type.capped;
    }
    return areas;
}

}  // namespace pagetune
