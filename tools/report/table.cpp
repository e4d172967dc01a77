// SPDX-License-Identifier: GPL-2.0-only
#include "report/table.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace pagetune {

std::string format_table(std::string_view align, std::vector<Row> rows) {
    for (auto& row : rows)
        std::ranges::transform(row, row.begin(), printable);
    std::vector<std::size_t> widths(align.size());
    for (std::size_t row = rows.size(); row-- > 0;)
        for (std::size_t column = 0; column < rows[row].size(); column++)
            if (row > 0 || widths.at(column) > 0)
                widths.at(column) = std::max(widths.at(column), display_width(rows[row][column]));

    std::string text;
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); column++) {
            if (widths[column] == 0)
                continue;
            const std::string padding(widths[column] - display_width(row[column]), ' ');
            line += align[column] == 'l' ? row[column] + padding : padding + row[column];
            line += "  ";
        }
        text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    return text;
}

std::string change_line(const std::string& what, const std::string& before,
                        const std::string& after) {
    return what + ": " + before + (before == after ? " (unchanged)" : " -> " + after) + '\n';
}

const char* dry_run_note(bool dry_run) {
    return dry_run ? "Dry run: nothing was changed.\n" : "";
}

std::string wrap(std::string_view text, std::size_t indent) {
    constexpr std::size_t width = 79;
    std::string wrapped;
    std::size_t column = 0;
    for (auto word = take_word(text); !word.empty(); word = take_word(text)) {
        const auto safe = printable(word);
        if (column > 0 && column + 1 + display_width(safe) > width) {
            wrapped += '\n';
            column = 0;
        }
        const std::size_t gap = column == 0 ? indent : 1;
        wrapped.append(gap, ' ').append(safe);
        column += gap + display_width(safe);
    }
    return wrapped + '\n';
}

}  // namespace pagetune
