// SPDX-License-Identifier: GPL-2.0-only
#include "report/svg.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace pagetune {

std::string xml_text(std::string text) {
    replace_all(text, "&", "&amp;");
    replace_all(text, "<", "&lt;");
    replace_all(text, ">", "&gt;");
    return text;
}

std::string svg_document(std::string_view title, std::size_t width, std::size_t height,
                         std::string_view body) {
    constexpr std::size_t margin = 16;
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' font-family='sans-serif' "
        "font-size='13'>\n<title>{2}</title>\n"
        "<rect width='100%' height='100%' fill='white'/>\n"
        "<g transform='translate({3} {3})'>\n{4}</g>\n</svg>\n",
        width + 2 * margin, height + 2 * margin, title, margin, body);
}

}  // namespace pagetune
