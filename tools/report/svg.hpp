// SPDX-License-Identifier: GPL-2.0-only
// What the pictures share.
#pragma once

#include <string>

namespace pagetune {

std::string xml_text(std::string text);

// On white, with a margin around `width` and `height`.
std::string svg_document(std::string_view title, std::size_t width, std::size_t height,
                         std::string_view body);

}  // namespace pagetune
