// SPDX-License-Identifier: GPL-2.0-only
#include "parse/text_decoder.hpp"

#include <gtest/gtest.h>

namespace pagetune {
namespace {

std::string decoded_in_pieces(std::string_view bytes, std::size_t piece = 1 << 20) {
    TextDecoder decoder;
    std::string text;
    for (; !bytes.empty(); bytes.remove_prefix(std::min(piece, bytes.size())))
        text += decoder.read(bytes.substr(0, piece));
    return text.append(decoder.finish());
}

TEST(TextDecoder, Utf16MayBeCutAnywhere) {
    std::string little;
    std::string big;
    for (const char16_t unit : std::u16string(u"\ufeffa\U0001f600\u00e9\u00a0b\nc")) {
        little += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
        big += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
    }
    for (std::size_t piece = 2; piece < 8; piece++)
        for (const auto& bytes : {little, big})
            EXPECT_EQ(decoded_in_pieces(bytes, piece), "a\U0001f600\u00e9 b\nc") << piece;
}

TEST(TextDecoder, MailIsDecodedAndItsLinesKeepTheirNumbers) {
    for (const std::size_t piece : {3, 100})
        EXPECT_EQ(decoded_in_pieces("order=3D10, ta=\r\nsk=3Dcaf=C3=A9=20\nnext\n", piece),
                  "order=10, task=caf\u00e9 \n\nnext\n");
    const auto full = "> " + std::string(73, 'a');
    EXPECT_EQ(decoded_in_pieces(full + "=\n> b\n"), full + "b\n\n");
    EXPECT_EQ(decoded_in_pieces("pgfree=2012\n1=20\n"), "pgfree 12\n1 \n");
    EXPECT_EQ(decoded_in_pieces("a=3D3D\n"), "a=3D\n");
}

TEST(TextDecoder, PlainFiguresAreNoEscapesEvenBesideMail) {
    const std::string plain = "order=10\npid=9012\nsurp=0 size=2048kB\ngfp_mask=\n0xd0, order=0\n";
    EXPECT_EQ(decoded_in_pieces(plain + "a=3Db\n"), plain + "a=b\n");
    const auto sysctl = plain + "UUID=A1B2\nvm.watermark_scale_factor=20\nCOMMAND=\nnext\n";
    EXPECT_EQ(decoded_in_pieces(sysctl), sysctl);
    EXPECT_EQ(decoded_in_pieces("order=\n0\n"), "order=\n0\n");
}

}  // namespace
}  // namespace pagetune
