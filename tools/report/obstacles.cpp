// SPDX-License-Identifier: GPL-2.0-only
#include "report/obstacles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/units.hpp"
#include "doctor/sentences.hpp"
#include "report/block_map.hpp"
#include "report/record.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

Counters obstacles_by_name(const Obstacles& obstacles) {
    Counters named;
    for (const auto& [kind, blocks] : obstacles)
        named[name_of(kind)] = blocks;
    return named;
}

Records pinner_records(const Pinning& pinning, std::size_t most) {
    Records records;
    for (const auto& owner : pinning.owners)
        if (records.size() < most)
            records.push_back({{"blocks", "IN BLOCKS", owner.blocks},
                               {"blocks_alone", "ALONE IN", owner.alone},
                               {"pages", "PAGES", owner.pages},
                               {"name", "OWNER", owner.name}});
    return records;
}

std::vector<std::string> names_in_set(const Pinning& pinning) {
    std::vector<std::string> names;
    names.reserve(pinning.best_set.size());
    for (const auto index : pinning.best_set)
        names.push_back(pinning.owners[index].name);
    return names;
}

}  // namespace

Json obstacles_json(const Obstacles& obstacles) {
    return obstacles_by_name(obstacles);
}

std::string obstacles_text(const Obstacles& obstacles, std::string_view where) {
    std::vector<std::string> counts;
    for (const auto& [kind, blocks] : obstacles_by_name(obstacles))
        counts.push_back(fmt::format("{} {}", blocks, kind));
    return counts.empty() ? ""
                          : wrap(fmt::format("Blocks that cannot be freed in {}: {}.", where,
                                             fmt::join(counts, ", ")));
}

Json pinning_json(const Pinning& pinning) {
    return pinning.blocks == 0 ? Json()
                               : Json{{"blocks", pinning.blocks},
                                      {"owners", json_of(pinner_records(pinning, 100))},
                                      {"best_set", names_in_set(pinning)},
                                      {"blocks_freed_by_set", pinning.freed_by_set}};
}

std::string pinning_text(const Pinning& pinning, std::size_t rows) {
    if (pinning.blocks == 0)
        return "";
    const auto names = names_in_set(pinning);
    auto advice = names.empty() ? "They are so mixed that no few owners' going would free any."
                                : fmt::format("Without {}, {} of them could be emptied.",
                                              join_with(names, "and"), pinning.freed_by_set);
    if (std::ranges::count(names, nameless_pages) > 0)
        advice += " pagetune who --search says whose the nameless pages are.";
    return wrap(fmt::format("The kernel's own pages pin {}. {}", plural(pinning.blocks, "block"),
                            advice)) +
           table_of(pinner_records(pinning, rows));
}

}  // namespace pagetune
