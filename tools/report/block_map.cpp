// SPDX-License-Identifier: GPL-2.0-only
#include "report/block_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/units.hpp"

namespace pagetune {
namespace {

struct Look {
    char letter;
    const char* colour;
    const char* meaning;
};

constexpr std::array<Look, 10> looks = {{{' ', "#ffffff", "no memory"},
                                         {'.', "#dff0df", "free"},
                                         {'-', "#a6d1f0", "movable, under 1/4 full"},
                                         {'+', "#539bd6", "movable, under 3/4 full"},
                                         {'#', "#1b5698", "movable, fuller"},
                                         {'H', "#8e6bbf", "huge page"},
                                         {'P', "#f0b429", "pinned or locked"},
                                         {'K', "#d1492e", "kernel's"},
                                         {'R', "#777777", "reserved"},
                                         {'C', "#2ca58d", "held by compact"}}};

std::size_t look_of(const Block& block, unsigned order) {
    const auto quarters = 4 * block.movable >> order;
    switch (block.kind) {
    case BlockKind::hole:
        return 0;
    case BlockKind::free:
        return 1;
    case BlockKind::movable:
        return quarters == 0 ? 2 : quarters < 3 ? 3 : 4;
    case BlockKind::huge:
        return 5;
    case BlockKind::writeback:
    case BlockKind::pinned:
    case BlockKind::mlocked:
        return 6;
    case BlockKind::reserved:
        return 8;
    case BlockKind::held:
        return 9;
    default:
        return 7;
    }
}

struct Grid {
    std::string title;
    std::vector<Look> cells;
};

// A cell of several blocks looks like most of them.
Grid grid_of(const ZoneBlocks& zone, std::uint64_t page_size, std::size_t most_cells) {
    const auto per_cell = std::bit_ceil((zone.blocks.size() + most_cells - 1) / most_cells);
    Grid grid{fmt::format("Node {}, zone {}: each cell is {}", zone.node, zone.zone,
                          format_bytes(per_cell * page_size << zone.order))};
    for (std::size_t first = 0; first < zone.blocks.size(); first += per_cell) {
        std::array<std::size_t, looks.size()> votes{};
        for (auto at = first; at < std::min(first + per_cell, zone.blocks.size()); at++)
            votes.at(look_of(zone.blocks[at], zone.order))++;
        grid.cells.push_back(looks.at(std::ranges::max_element(votes) - votes.begin()));
    }
    return grid;
}

constexpr std::size_t svg_columns = 64;
constexpr std::size_t svg_cell = 14;
constexpr std::size_t svg_margin = 16;

std::string svg_square(std::size_t x, std::size_t y, const Look& look) {
    return fmt::format("<rect x='{}' y='{}' width='{}' height='{}' fill='{}' stroke='#ccc'/>\n",
                       svg_margin + x, y, svg_cell - 2, svg_cell - 2, look.colour);
}

std::string svg_label(std::size_t x, std::size_t y, std::string text) {
    std::erase_if(text, [](char letter) { return letter == '<' || letter == '&'; });
    return fmt::format("<text x='{}' y='{}'>{}</text>\n", svg_margin + x, y + svg_cell - 3, text);
}

}  // namespace

std::string name_of(BlockKind kind) {
    constexpr std::array names = {PAGETUNE_BLOCK_KIND_NAMES};
    std::string name = names.at(static_cast<std::size_t>(kind) - 1);
    std::ranges::replace(name, '-', '_');
    return name;
}

std::string block_map_text(const std::vector<ZoneBlocks>& map, std::uint64_t page_size) {
    constexpr std::size_t columns = 64;
    std::string text;
    for (const auto& zone : map) {
        const auto grid = grid_of(zone, page_size, 12 * columns);
        text += grid.title;
        for (std::size_t cell = 0; cell < grid.cells.size(); cell++)
            text.append(cell % columns == 0 ? "\n  " : "").push_back(grid.cells[cell].letter);
        text += '\n';
    }
    for (std::size_t index = 1; index < looks.size(); index++)
        text += fmt::format("{}{} {}", index % 3 == 1 ? "\n" : "   ", looks.at(index).letter,
                            looks.at(index).meaning);
    return text + '\n';
}

std::string block_map_svg(const std::vector<ZoneBlocks>& map, std::uint64_t page_size) {
    constexpr std::size_t line = svg_cell + 8;
    std::string body;
    std::size_t y = svg_margin;
    for (std::size_t index = 0; index < looks.size(); index++) {
        const auto x = index % 3 * svg_columns * svg_cell / 3;
        body += svg_square(x, y, looks.at(index)) + svg_label(x + line, y, looks.at(index).meaning);
        y += index % 3 == 2 || index + 1 == looks.size() ? line : 0;
    }
    for (const auto& zone : map) {
        const auto grid = grid_of(zone, page_size, 64 * svg_columns);
        body += svg_label(0, y + svg_cell, grid.title);
        y += svg_cell + line;
        for (std::size_t cell = 0; cell < grid.cells.size(); cell++)
            body += svg_square(cell % svg_columns * svg_cell, y + cell / svg_columns * svg_cell,
                               grid.cells[cell]);
        y += (grid.cells.size() + svg_columns - 1) / svg_columns * svg_cell;
    }
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' "
        "font-size='13'>\n<title>Pageblocks</title>\n"
        "<rect width='100%' height='100%' fill='white'/>\n{}</svg>\n",
        svg_columns * svg_cell + 2 * svg_margin, y + svg_margin, body);
}

}  // namespace pagetune
