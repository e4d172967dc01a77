// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace pagetune {

// Looks for any of several words in one pass, at about the speed of reading. A search for each
// in turn would take several times as long as grep does.
class Keywords {
public:
    // Each has at least seven bytes, and outlives this.
    explicit Keywords(std::vector<std::string_view> words);

    [[nodiscard]] bool occur_in(std::string_view text) const;

private:
    [[nodiscard]] bool cover(std::string_view text, std::size_t position) const;

    std::vector<std::string_view> words_;
    std::vector<std::uint8_t> known_pieces_;
};

}  // namespace pagetune
