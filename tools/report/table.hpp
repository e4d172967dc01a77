// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>
#include <vector>

namespace pagetune {

using Row = std::vector<std::string>;

// The first row holds the headings. `align` has an 'l' or an 'r' for each column.
// A column with nothing under its heading is left out.
std::string format_table(std::string_view align, std::vector<Row> rows);

// "what: before -> after", or that it is unchanged.
std::string change_line(const std::string& what, const std::string& before,
                        const std::string& after);

// One line, or nothing.
const char* dry_run_note(bool dry_run);

// Breaks text at blanks, to fit a terminal of 80 columns.
std::string wrap(std::string_view text, std::size_t indent = 0);

}  // namespace pagetune
