// SPDX-License-Identifier: GPL-2.0-only
#include "base/encoding.hpp"

#include <uniconv.h>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <system_error>

namespace pagetune {
namespace {

std::string converted_from(const char* encoding, std::string_view bytes) {
    std::size_t length = 0;
    const std::unique_ptr<std::uint8_t, void (*)(void*)> text(
        u8_conv_from_encoding(encoding, iconveh_question_mark, bytes.data(), bytes.size(), nullptr,
                              nullptr, &length),
        std::free);
    if (!text)
        throw std::system_error(errno, std::generic_category(), "cannot convert from UTF-16");
    return {text.get(), text.get() + length};
}

}  // namespace

void Utf8Decoder::take_mark(std::string_view& bytes) {
    encoding_ = bytes.starts_with("\xff\xfe")   ? Encoding::little_endian
                : bytes.starts_with("\xfe\xff") ? Encoding::big_endian
                                                : Encoding::utf8;
    if (encoding_ != Encoding::utf8)
        bytes.remove_prefix(2);
    else if (bytes.starts_with("\xef\xbb\xbf"))
        bytes.remove_prefix(3);
}

std::string_view Utf8Decoder::decode(std::string_view bytes) {
    if (encoding_ == Encoding::unknown)
        take_mark(bytes);
    if (encoding_ == Encoding::utf8)
        return bytes;
    const bool is_little = encoding_ == Encoding::little_endian;
    unfinished_ += bytes;
    // Half a unit, or the first unit of a surrogate pair, waits for the next piece.
    auto whole = unfinished_.size() / 2 * 2;
    if (whole > 0 && (unfinished_[whole - (is_little ? 1 : 2)] & 0xfc) == 0xd8)
        whole -= 2;
    text_ = converted_from(is_little ? "UTF-16LE" : "UTF-16BE", {unfinished_.data(), whole});
    unfinished_.erase(0, whole);
    return text_;
}

}  // namespace pagetune
