// SPDX-License-Identifier: GPL-2.0-only
#include "model/batch.hpp"

#include <algorithm>
#include <bit>

namespace pagetune {

std::uint32_t kernel_batch(std::uint64_t managed_pages, std::uint64_t page_size, bool before_4_19) {
    const std::uint64_t ceiling = (before_4_19 ? 512 * 1024 : 1024 * 1024) / page_size;
    const auto quarter = std::max<std::uint64_t>(std::min(managed_pages / 1024, ceiling) / 4, 1);
    return std::max(static_cast<std::uint32_t>(std::bit_floor(quarter + quarter / 2) - 1), 1U);
}

}  // namespace pagetune
