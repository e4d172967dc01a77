// SPDX-License-Identifier: GPL-2.0-only
// Finds the files in a text that holds several, or several samples of one.
#pragma once

#include "parse/formats.hpp"

namespace pagetune {

// One sample of one file. It points into the text.
struct Section {
    struct Run {
        std::size_t first_line = 0;
        std::string_view text;
    };

    const TextFormat* format = nullptr;
    std::string file;
    std::vector<Run> runs;
    std::size_t keys = 0;
    std::optional<double> seconds;  // by the dates or the sleep between samples
};

// Undoes colours, mail quoting, indentation, grep's prefixes and lost line breaks.
void clean_paste(std::string& text);

// In the order of the text, which is clean.
std::vector<Section> find_sections(const std::string& file, std::string_view text);

void add_section(const Section& section, Reading& reading);

}  // namespace pagetune
