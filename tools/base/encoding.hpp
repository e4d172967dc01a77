// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>
#include <string_view>

namespace pagetune {

// Gives UTF-8 without a byte-order mark, from that or from UTF-16 with one.
class Utf8Decoder {
public:
    // The first piece holds the whole mark; otherwise pieces may end anywhere. The result lasts
    // until the next call, and no longer than `bytes`.
    std::string_view decode(std::string_view bytes);

private:
    enum class Encoding { unknown, utf8, little_endian, big_endian };

    void take_mark(std::string_view& bytes);

    Encoding encoding_ = Encoding::unknown;
    std::string unfinished_;
    std::string text_;
};

}  // namespace pagetune
