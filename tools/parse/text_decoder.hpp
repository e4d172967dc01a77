// SPDX-License-Identifier: GPL-2.0-only
// From the bytes of a log or a paste to the text that the parsers read.
#pragma once

#include "base/encoding.hpp"

namespace pagetune {

// Undoes UTF-16, quoted-printable and no-break spaces. Each result lasts until the next call.
class TextDecoder {
public:
    // Pieces as Utf8Decoder takes them. It keeps back a line that the next may continue.
    std::string_view read(std::string_view bytes);
    std::string_view finish();

private:
    std::string_view release(std::size_t length);

    Utf8Decoder utf8_;
    bool is_mail_ = false;
    std::string held_;
    std::string text_;
};

// Whether it has as few control characters as a log, which may have colours and runs of zeroes.
bool is_text(std::string_view start);

}  // namespace pagetune
