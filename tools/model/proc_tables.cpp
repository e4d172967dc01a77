// SPDX-License-Identifier: GPL-2.0-only
#include "model/proc_tables.hpp"

#include <fmt/core.h>

#include "model/lines.hpp"
#include "model/text.hpp"

namespace pagetune {
namespace {

constexpr std::size_t most_orders = 20;

bool is_counter_name(std::string_view word) {
    return word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") ==
           std::string_view::npos;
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

std::vector<FreeArea> parse_buddyinfo(std::string_view file, std::string_view text) {
    Lines lines(file, text, "buddyinfo");
    std::vector<FreeArea> areas;
    std::set<std::pair<Id, std::string>> seen;
    for (std::string_view line; lines.next(line);) {
        FreeArea area;
        if (!lines.take_zone_heading(line, area.node, area.zone))
            continue;
        while (!line.empty() && area.by_order.size() <= most_orders)
            area.by_order.push_back(lines.take_number(line, most_pages >> area.by_order.size()));
        const auto orders = areas.empty() ? area.by_order.size() : areas[0].by_order.size();
        if (area.by_order.size() != orders || orders == 0 || orders > most_orders)
            throw lines.error("this zone does not have one count for each order");
        if (!seen.emplace(area.node, area.zone).second)
            throw lines.error(
                fmt::format("zone {} of node {} appears twice", area.zone, area.node));
        areas.push_back(std::move(area));
    }
    if (areas.empty())
        throw lines.error("the file ends without a zone");
    return areas;
}

}  // namespace pagetune
