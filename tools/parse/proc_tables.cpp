// SPDX-License-Identifier: GPL-2.0-only
#include "parse/proc_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace pagetune {
namespace {

// No architecture has fewer, so a shorter line was cut.
constexpr std::size_t min_orders = 7;
constexpr std::size_t max_orders = 20;

void take_counts(const Lines& lines, std::string_view line, FreeArea& area) {
    while (!(line = trim(line)).empty() && area.by_order.size() <= max_orders) {
        // A comment, or the end of a code block, may follow a whole row.
        line = line.substr(0, line.find_first_of("`<"));
        if (line.empty() ||
            (!is_digit(line[0]) && line[0] != '>' && area.by_order.size() >= usual_orders))
            return;
        if (line.starts_with('>') && !area.type.empty()) {
            area.capped = true;
            line.remove_prefix(1);
        }
        area.by_order.push_back(lines.take_number(line, max_pages >> area.by_order.size()));
    }
}

// The kernel gives each count seven columns, and a blank after the last.
bool ends_inside_a_count(std::string_view text) {
    std::array<std::size_t, 2> widths{};
    for (auto& width : widths) {
        const auto end = text.find_last_not_of(' ', text.find_last_of(' '));
        width = text.size() - (end + 1);
        text = text.substr(0, end + 1);
    }
    return widths[0] < widths[1] && widths[1] == 7;
}

// A single row has no other to be compared with.
void check_end(const Lines& lines, std::string_view text, const std::vector<FreeArea>& areas) {
    const auto orders = areas[0].by_order.size();
    const bool too_few =
        areas.size() == 1 && orders < usual_orders && (orders != 9 || !text.ends_with('\n'));
    if (too_few || (is_digit(text.back()) && ends_inside_a_count(text)))
        throw lines.error("the text is cut off in this zone's counts");
}

std::vector<FreeArea> parse_areas(const Place& place, std::string_view text, bool by_type) {
    Lines lines(place, text, by_type ? "pagetypeinfo" : "buddyinfo");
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
        while (is_wrapped_counts(lines.peek()) && lines.next(line))
            take_counts(lines, line, area);
        const auto orders = areas.empty() ? area.by_order.size() : areas[0].by_order.size();
        if (area.by_order.size() != orders || orders < min_orders || orders > max_orders)
            throw lines.error("this zone does not have one count for each order");
        if (!seen.emplace(area.node, area.zone, area.type).second)
            throw lines.error(
                fmt::format("zone {} of node {} appears twice", area.zone, area.node));
        areas.push_back(std::move(area));
    }
    if (areas.empty())
        throw lines.error("the file ends without a zone");
    if (!in_block_counts)
        check_end(lines, text, areas);
    return areas;
}

}  // namespace

bool is_wrapped_counts(std::string_view line) {
    // One large number is a time, from date +%s.
    return is_all_numbers(line) && to_number(trim(line)) < 1'000'000'000U;
}

std::optional<std::pair<std::string_view, std::uint64_t>> to_counter(std::string_view line) {
    const auto name = take_word(line);
    const auto value = to_number(take_word(line));
    const auto plain = [](char c) { return (c >= 'a' && c <= 'z') || is_digit(c) || c == '_'; };
    if (!value || !trim(line).empty() || is_digit(name[0]) || !std::ranges::all_of(name, plain))
        return std::nullopt;
    return std::pair(name, *value);
}

Counters parse_counters(const Place& place, std::string_view text) {
    Lines lines(place, text, "vmstat");
    Counters counters;
    for (std::string_view line; lines.next(line);) {
        if (line.starts_with("Node "))
            throw lines.error("this is not vmstat");
        const auto counter = to_counter(line);
        // Some kernels print one name twice, but none prints this one twice.
        if (counter && !counters.emplace(*counter).second && counter->first == "nr_free_pages")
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

std::vector<FreeArea> parse_buddyinfo(const Place& place, std::string_view text) {
    return parse_areas(place, text, false);
}

std::vector<FreeArea> parse_pagetypeinfo(const Place& place, std::string_view text) {
    return parse_areas(place, text, true);
}

std::optional<PinnedBlocks> parse_block_types(std::string_view text) {
    PinnedBlocks sum;
    Words types;
    std::set<std::string_view> zones_left;
    for (auto line : split(text, '\n')) {
        if (auto names = text_after(line, "Number of blocks type")) {
            for (types.clear(); !trim(*names).empty();)
                types.push_back(take_word(*names));
            continue;
        }
        auto counts = text_after(line, "zone");
        const auto zone = counts ? take_word(*counts) : "";
        if (zone.empty() || !contains(line, "Node"))
            continue;
        if (zone.ends_with(',')) {
            zones_left.insert(zone.substr(0, zone.size() - 1));
            continue;
        }
        zones_left.erase(zone);
        for (const auto type : types) {
            const auto blocks = to_number(take_word(*counts));
            if (!blocks || *blocks > max_pages)
                return std::nullopt;
            sum.blocks += *blocks;
            sum.pinned += type == "Unmovable" || type == "Reclaimable" ? *blocks : 0;
        }
    }
    return sum.blocks != 0 && zones_left.empty() ? std::optional(sum) : std::nullopt;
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
