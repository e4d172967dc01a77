// SPDX-License-Identifier: GPL-2.0-only
#include "base/keywords.hpp"

#include <cstring>

namespace pagetune {
namespace {

// Wherever a word of seven bytes lies, one of its first four pieces starts at a multiple of four.
constexpr std::size_t piece_size = 4;
constexpr unsigned hash_bits = 14;

std::uint32_t hash_of_piece(const char* start) {
    std::uint32_t piece = 0;
    std::memcpy(&piece, start, piece_size);
    return piece * 2654435761U >> (32 - hash_bits);
}

}  // namespace

Keywords::Keywords(std::vector<std::string_view> words)
    : words_(std::move(words)), known_pieces_(1U << hash_bits) {
    for (const auto word : words_)
        for (std::size_t offset = 0; offset < piece_size; offset++)
            known_pieces_[hash_of_piece(&word.at(offset + piece_size - 1) - piece_size + 1)] |=
                1U << offset;
}

bool Keywords::occur_in(std::string_view text) const {
    const auto* known = known_pieces_.data();
    for (std::size_t at = 0; at + piece_size <= text.size(); at += piece_size)
        if (known[hash_of_piece(text.data() + at)] != 0 && cover(text, at)) [[unlikely]]
            return true;
    return false;
}

bool Keywords::cover(std::string_view text, std::size_t position) const {
    const auto offsets = known_pieces_[hash_of_piece(text.data() + position)];
    for (std::size_t offset = 0; offset < piece_size && offset <= position; offset++)
        if ((offsets >> offset & 1) != 0)
            for (const auto word : words_)
                if (text[position] == word[offset] &&
                    text.substr(position - offset).starts_with(word))
                    return true;
    return false;
}

}  // namespace pagetune
