// SPDX-License-Identifier: GPL-2.0-only
#include "parse/pasted.hpp"

#include <algorithm>

namespace pagetune {
namespace {

constexpr char escape = '\x1b';

// `text` follows the escape character. No sequence passes the end of its line.
std::size_t length_of_sequence(std::string_view text) {
    if (text.empty() || text[0] == '\n')
        return 0;
    const bool is_title = text[0] == ']';
    if (text[0] != '[' && text[0] != '(' && !is_title)
        return 1;
    const auto* end = std::find_if(text.begin() + 1, text.end(), [&](char c) {
        return c == '\n' || (is_title ? c == '\a' || c == '\\' : c >= '@' && c <= '~');
    });
    return end - text.begin() + (end != text.end() && *end != '\n' ? 1 : 0);
}

}  // namespace

void remove_terminal_codes(std::string& text) {
    auto kept = text.find(escape);
    if (kept == std::string::npos)
        return;
    for (auto at = kept; at < text.size(); at++)
        if (text[at] == escape)
            at += length_of_sequence(std::string_view(text).substr(at + 1));
        else
            text[kept++] = text[at];
    text.resize(kept);
}

std::string_view without_quote_marks(std::string_view line) {
    for (;;) {
        const auto rest = line.substr(std::min(line.find_first_not_of(' '), line.size()));
        const std::size_t mark = rest.starts_with('>') ? 1 : rest.starts_with("&gt;") ? 4 : 0;
        if (mark == 0)
            return line;
        line = rest.substr(mark + (rest.substr(mark).starts_with(' ') ? 1 : 0));
    }
}

}  // namespace pagetune
