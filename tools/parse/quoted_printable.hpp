// SPDX-License-Identifier: GPL-2.0-only
// Quoted-printable mail, which is mostly passed on without the header that names its encoding.
#pragma once

#include <string>
#include <string_view>

namespace pagetune {

// Of the start of `text` that is whole lines, none of which the rest continues.
std::size_t length_of_whole_lines(std::string_view text);

// Decodes the lines that an encoder wrote, and keeps all others, such as "order=10". Blank lines
// follow one that was joined, so that the others keep their numbers. `is_mail` carries over what
// the text before has shown.
void decode_quoted_printable(std::string& lines, bool& is_mail);

}  // namespace pagetune
