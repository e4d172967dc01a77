// SPDX-License-Identifier: GPL-2.0-only
#include "base/keywords.hpp"

#include <algorithm>
#include <cstring>

namespace pagetune {
namespace {

// Wherever a word of seven bytes lies, one of its first four pieces starts at a multiple of four.
constexpr std::size_t piece_size = 4;
constexpr std::size_t head_size = 7;
constexpr std::size_t row_size = 4 * piece_size;
constexpr unsigned hash_bits = 15;
// The lower bits of an entry are the offsets at which some word has that piece.
constexpr std::uint8_t is_head = 1 << piece_size;

std::uint32_t piece_at(const char* start) {
    std::uint32_t piece = 0;
    std::memcpy(&piece, start, piece_size);
    return piece;
}

std::uint32_t hash_of(std::uint32_t bits) {
    return bits * 2654435761U >> (32 - hash_bits);
}

std::uint32_t hash_of_head(const char* start) {
    return hash_of(piece_at(start) * 31 + piece_at(start + head_size - piece_size));
}

}  // namespace

Keywords::Keywords(std::vector<std::string_view> words)
    : words_(std::move(words)), known_pieces_(1U << hash_bits) {
    for (const auto word : words_) {
        const auto* head = &word.at(head_size - 1) - (head_size - 1);
        known_pieces_[hash_of_head(head)] |= is_head;
        for (std::size_t offset = 0; offset < piece_size; offset++)
            known_pieces_[hash_of(piece_at(head + offset))] |= 1U << offset;
    }
}

bool Keywords::occur_in(std::string_view text) const {
    const auto* table = known_pieces_.data();
    const auto known = [&](std::size_t at) { return table[hash_of(piece_at(text.data() + at))]; };
    for (std::size_t at = 0; at + piece_size <= text.size();) {
        // One branch for a whole row is what makes it fast.
        while (at + row_size + piece_size <= text.size() &&
               (known(at) | known(at + 4) | known(at + 8) | known(at + 12)) == 0)
            at += row_size;
        for (const auto end = std::min(at + row_size, text.size()); at + piece_size <= end;
             at += piece_size)
            if (known(at) != 0 && cover(text, at))
                return true;
    }
    return false;
}

bool Keywords::cover(std::string_view text, std::size_t position) const {
    const auto offsets = known_pieces_[hash_of(piece_at(text.data() + position))];
    for (std::size_t offset = 0; offset < piece_size && offset <= position; offset++) {
        const auto rest = text.substr(position - offset);
        if ((offsets >> offset & 1) != 0 && rest.size() >= head_size &&
            (known_pieces_[hash_of_head(rest.data())] & is_head) != 0 &&
            std::ranges::any_of(words_,
                                [&](std::string_view word) { return rest.starts_with(word); }))
            return true;
    }
    return false;
}

}  // namespace pagetune
