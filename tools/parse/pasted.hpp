// SPDX-License-Identifier: GPL-2.0-only
// What terminals and mail programs do to a line.
#pragma once

#include <string>
#include <string_view>

namespace pagetune {

// Colours, window titles and other escape sequences.
void remove_terminal_codes(std::string& text);

// Without the "> > " of a reply.
std::string_view without_quote_marks(std::string_view line);

}  // namespace pagetune
