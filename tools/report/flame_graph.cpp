// SPDX-License-Identifier: GPL-2.0-only
#include "report/flame_graph.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/holders.hpp"
#include "report/svg.hpp"

namespace pagetune {
namespace {

constexpr std::size_t graph_width = 1100;
constexpr std::size_t graph_top = 32;
constexpr std::size_t level_height = 44;
constexpr std::size_t legend_line = 20;
constexpr std::size_t legend_holders = 16;
constexpr double letter_width = 7.4;

// Programs' memory is blue, the kernel's warm, and free memory green.
const char* colour_of(HolderKind kind) {
    using enum HolderKind;
    static const std::map<HolderKind, const char*> colours = {
        {processes, "#74aee3"},  {shared, "#8fd0dd"},  {cache, "#c5def5"},
        {huge_pages, "#bda4e3"}, {zram, "#dcc8ee"},    {slab, "#f6c453"},
        {vmalloc, "#f3dd8c"},    {network, "#f5a962"}, {pipes, "#eeb8a0"},
        {driver, "#f2836b"},     {gpu, "#ef9db9"},     {zfs, "#d8b48c"},
        {balloon, "#c9c9a0"},    {free, "#a5d9a5"},    {per_cpu_lists, "#cfe9c4"},
        {unaccounted, "#c4c4c4"}};
    return colours.contains(kind) ? colours.at(kind) : "#f7d3ab";
}

struct Frames {
    std::uint64_t total_kib = 0;
    std::string body;
};

std::string size_and_share(const Frames& frames, std::uint64_t kib) {
    return fmt::format("{}, {:.0f} %", format_bytes(kib * 1024),
                       100 * ratio(kib, frames.total_kib));
}

// Empty if too little of it would fit.
std::string fitted(const std::string& text, double width) {
    const auto letters = static_cast<std::size_t>(std::max(width - 8, 0.0) / letter_width);
    if (display_width(text) <= letters)
        return text;
    return letters < 5 ? "" : std::string(cut_to_width(text, letters - 2)) + "..";
}

void draw_frame(Frames& frames, std::size_t level, std::uint64_t start_kib, const Holder& part,
                const char* colour) {
    const auto x = graph_width * ratio(start_kib, frames.total_kib);
    const auto width = graph_width * ratio(part.kib, frames.total_kib);
    const auto y = graph_top + (2 - level) * level_height;
    auto size = size_and_share(frames, part.kib);
    if (width < 0.5)
        return;
    frames.body += fmt::format(
        "<g><title>{}: {}</title><rect x='{:.1f}' y='{}' width='{:.1f}' height='{}' fill='{}' "
        "stroke='white'/>",
        xml_text(part.name), size, x, y, width, level_height - 1, colour);
    size = fitted(size, width) == size ? size : format_bytes(part.kib * 1024);
    if (const auto label = fitted(part.name, width); !label.empty())
        frames.body += fmt::format(
            "<text x='{0:.1f}' y='{1}'>{2}</text><text x='{0:.1f}' y='{3}' font-size='12' "
            "fill='#333'>{4}</text>",
            x + 4, y + 18, xml_text(label), y + 35, fitted(size, width) == size ? size : "");
    frames.body += "</g>\n";
}

// The largest first, and free memory last.
std::vector<Holder> kinds_of(const Account& account) {
    std::vector<Holder> kinds;
    for (const auto& holder : account.holders)
        kinds.push_back({holder.kind, name_of(holder.kind), holder.kib});
    kinds = merged(std::move(kinds));
    std::ranges::stable_sort(kinds, {}, [](const Holder& kind) {
        return kind.kind == HolderKind::free ? 2 : kind.kind == HolderKind::per_cpu_lists ? 1 : 0;
    });
    return kinds;
}

// Narrow frames have no room for their names. Returns the bottom.
std::size_t list_largest(Frames& frames, const Account& account) {
    const auto count = std::min(account.holders.size(), legend_holders);
    const auto lines = (count + 1) / 2;
    const auto top = graph_top + 3 * level_height + 16;
    for (std::size_t index = 0; index < count; index++) {
        const auto& holder = account.holders[index];
        const auto x = index / lines * graph_width / 2;
        const auto y = top + index % lines * legend_line;
        const auto who = describe_holder(holder);
        frames.body += fmt::format(
            "<rect x='{}' y='{}' width='13' height='13' fill='{}'/><text x='{}' y='{}' "
            "text-anchor='end'>{}</text><text x='{}' y='{}'>{}</text>\n",
            x, y, colour_of(holder.kind), x + 92, y + 11, format_bytes(holder.kib * 1024), x + 102,
            y + 11,
            xml_text(fitted(name_of(holder.kind) + (who.empty() ? "" : ": " + who),
                            graph_width / 2.0 - 102)));
    }
    return top + lines * legend_line;
}

}  // namespace

std::string flame_graph_svg(const Account& account) {
    Frames frames{kib_of(account.holders),
                  fmt::format("<text y='14' font-weight='bold'>{}</text>\n",
                              xml_text(fitted(headline_of(account), graph_width * 0.9)))};
    draw_frame(frames, 0, 0,
               {.name = account.is_whole ? "all memory" : "the memory that is known",
                .kib = frames.total_kib},
               "#e8e8e8");
    std::uint64_t start = 0;
    for (const auto& kind : kinds_of(account)) {
        draw_frame(frames, 1, start, kind, colour_of(kind.kind));
        auto next = start;
        for (const auto& holder : account.holders)
            if (holder.kind == kind.kind && !holder.name.empty()) {
                draw_frame(frames, 2, next, {.name = describe_holder(holder), .kib = holder.kib},
                           colour_of(kind.kind));
                next += holder.kib;
            }
        start += kind.kib;
    }
    const auto height = list_largest(frames, account);
    return svg_document("Who holds the memory", graph_width, height, frames.body);
}

}  // namespace pagetune
