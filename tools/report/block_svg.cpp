// SPDX-License-Identifier: GPL-2.0-only
#include "report/block_svg.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "base/text.hpp"
#include "report/block_map.hpp"
#include "report/ranges.hpp"
#include "report/svg.hpp"

namespace pagetune {
namespace {

constexpr std::size_t svg_columns = 64;
constexpr std::size_t svg_cell = 14;
constexpr std::size_t svg_line = 22;
constexpr std::size_t svg_addresses = 120;
constexpr std::size_t svg_width = svg_addresses + svg_columns * svg_cell;

constexpr std::array pinner_colours = {"#7a1600", "#ff8a3d", "#e8559c", "#a8703a", "#ffb9a8"};

struct Drawing {
    std::uint64_t page_size = 0;
    const Pinning& pinning;
    std::string body;
    std::size_t y = 0;
};

void draw_box(Drawing& drawing, std::size_t x, std::size_t width, const char* colour,
              const std::string& tooltip) {
    drawing.body += fmt::format(
        "<rect x='{}' y='{}' width='{}' height='{}' fill='{}' "
        "stroke='#ccc'><title>{}</title></rect>\n",
        x, drawing.y, width, svg_cell - 2, colour, xml_text(tooltip));
}

void draw_text(Drawing& drawing, std::size_t x, const std::string& text, const char* style = "") {
    drawing.body += fmt::format("<text x='{}' y='{}'{}>{}</text>\n", x, drawing.y + svg_cell - 3,
                                style, xml_text(text));
}

void draw_heading(Drawing& drawing, const std::string& text) {
    drawing.y += svg_cell;
    draw_text(drawing, 0, text, " font-weight='bold'");
    drawing.y += svg_line;
}

void draw_address(Drawing& drawing, std::uint64_t pfn) {
    draw_text(drawing, 0, format_address(pfn, drawing.page_size),
              " font-family='monospace' font-size='12'");
}

// One page decides how a block looks, so a block's size says nothing of how much is in use.
void draw_legend(Drawing& drawing, const std::vector<ZoneBlocks>& map) {
    std::array<std::uint64_t, looks.size()> blocks{};
    std::array<std::uint64_t, looks.size()> free{};
    for (const auto& zone : map)
        for (const auto& block : zone.blocks) {
            blocks.at(look_of(block, zone.order))++;
            free.at(look_of(block, zone.order)) += block.free;
        }
    for (std::size_t index = 0; index < looks.size(); index++) {
        const auto& look = looks.at(index);
        const auto x = index % 2 * svg_width / 2;
        auto text = fmt::format("{}: {}", look.meaning, plural(blocks.at(index), "block"));
        if (free.at(index) != 0)
            text += fmt::format(", with {} free", format_bytes(free.at(index) * drawing.page_size));
        draw_box(drawing, x, svg_cell - 2, look.colour, look.meaning);
        draw_text(drawing, x + svg_line, text);
        drawing.y += index % 2 == 1 || index + 1 == looks.size() ? svg_line : 0;
    }
}

void draw_pinners(Drawing& drawing) {
    const auto& owners = drawing.pinning.owners;
    const auto count = std::min(owners.size(), pinner_colours.size());
    if (count > 0)
        draw_heading(drawing, "The kernel's blocks, by the owner with the most pages in each");
    for (std::size_t index = 0; index < count; index++) {
        const auto& owner = owners[index];
        const auto x = index % 2 * svg_width / 2;
        draw_box(drawing, x, svg_cell - 2, pinner_colours.at(index), owner.name);
        draw_text(drawing, x + svg_line,
                  fmt::format("{}: in {}, alone in {}", cut_to_width(owner.name, 40),
                              plural(owner.blocks, "block"), owner.alone));
        drawing.y += index % 2 == 1 || index + 1 == count ? svg_line : 0;
    }
}

// The owner that is the largest in most of these blocks, or SIZE_MAX.
std::size_t pinner_of(const Pinning& pinning, std::uint64_t pfn, std::uint64_t end) {
    std::map<std::size_t, std::size_t> votes;
    for (auto block = pinning.largest_in_block.lower_bound(pfn);
         block != pinning.largest_in_block.end() && block->first < end; block++)
        votes[block->second]++;
    const auto most = std::ranges::max_element(votes, {}, [](auto vote) { return vote.second; });
    return votes.empty() ? SIZE_MAX : most->first;
}

std::string totals_of(std::span<const Block> blocks, std::uint64_t page_size) {
    std::uint64_t free = 0;
    std::uint64_t movable = 0;
    for (const auto& block : blocks) {
        free += block.free;
        movable += block.movable;
    }
    return fmt::format("{} free, {} movable", format_bytes(free * page_size),
                       format_bytes(movable * page_size));
}

// Rows start at round addresses, so that the edges of the ranges fall between them.
void draw_zone(Drawing& drawing, const ZoneBlocks& zone) {
    const auto per_cell = blocks_per_cell(zone, 64 * svg_columns);
    const auto per_row = per_cell * svg_columns;
    const auto first = zone.first_pfn >> zone.order;
    const auto end = first + zone.blocks.size();
    const auto block_bytes = drawing.page_size << zone.order;
    draw_heading(drawing,
                 fmt::format("Node {}, zone {}: {}, {}; each cell is {}", zone.node, zone.zone,
                             totals_of(zone.blocks, drawing.page_size),
                             plural(std::ranges::count(zone.blocks, BlockKind::free, &Block::kind),
                                    "free block"),
                             format_bytes(per_cell * block_bytes)));
    for (auto row = first / per_row * per_row; row < end; row += per_row) {
        drawing.y += row > first && row * block_bytes % (1 << 30) == 0 ? 5 : 0;
        draw_address(drawing, row << zone.order);
        for (auto cell = row; cell < std::min(row + per_row, end); cell += per_cell) {
            if (cell + per_cell <= first)
                continue;
            const auto from = std::max(cell, first);
            const auto blocks =
                std::span(zone.blocks).subspan(from - first, std::min(cell + per_cell, end) - from);
            const auto& look = looks.at(look_of(blocks, zone.order));
            const auto pinner = look.letter != 'K'
                                    ? SIZE_MAX
                                    : pinner_of(drawing.pinning, from << zone.order,
                                                (from + blocks.size()) << zone.order);
            draw_box(
                drawing, svg_addresses + (cell - row) / per_cell * svg_cell, svg_cell - 2,
                pinner < pinner_colours.size() ? pinner_colours.at(pinner) : look.colour,
                fmt::format(
                    "{}: {}{}{}; {}", format_address(from << zone.order, drawing.page_size),
                    per_cell > 1 ? "mostly " : "", look.meaning,
                    pinner != SIZE_MAX ? ", above all " + drawing.pinning.owners[pinner].name : "",
                    totals_of(blocks, drawing.page_size)));
        }
        drawing.y += svg_cell;
    }
}

// One page is enough to block a range, so each use that is there at all can be seen.
void draw_range(Drawing& drawing, const Range& range) {
    constexpr std::size_t bar = 256;
    constexpr std::array<std::size_t, page_uses.size()> look_by_use = {1, 3, 7, 7, 7,
                                                                       6, 5, 8, 8, 0};
    draw_address(drawing, range.pfn);
    auto x = svg_addresses;
    for (std::size_t use = 0; use < page_uses.size(); use++) {
        if (range.pages.at(use) == 0)
            continue;
        const auto width = std::max<std::size_t>(range.pages.at(use) * bar >> range.order, 4);
        draw_box(drawing, x, width, looks.at(look_by_use.at(use)).colour,
                 fmt::format("{}: {}", page_uses.at(use), plural(range.pages.at(use), "page")));
        x += width;
    }
    const auto verdict = fmt::format("node {}: {}", range.node, verdict_on(range));
    const auto shown = cut_to_width(verdict, 78);
    drawing.body += "<g><title>" + xml_text(verdict) + "</title>";
    draw_text(drawing, svg_addresses + bar + 32,
              std::string(shown) + (shown == verdict ? "" : "..."));
    drawing.body += "</g>\n";
    drawing.y += svg_cell + 4;
}

}  // namespace

std::string block_map_svg(const Survey& survey) {
    Drawing drawing{survey.machine.page_size, survey.pinning};
    draw_legend(drawing, survey.blocks);
    draw_pinners(drawing);
    for (const auto& zone : survey.blocks)
        draw_zone(drawing, zone);
    unsigned order = 0;
    for (const auto& range : survey.ranges) {
        if (std::exchange(order, range.order) != range.order)
            draw_heading(drawing, "Ranges of " + format_bytes(drawing.page_size << order));
        draw_range(drawing, range);
    }
    return svg_document("Pageblocks", svg_width, drawing.y, drawing.body);
}

}  // namespace pagetune
