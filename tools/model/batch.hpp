// SPDX-License-Identifier: GPL-2.0-only
// The batch that zone_batchsize() gives a zone.
#pragma once

#include <cstdint>

namespace pagetune {

// Before Linux 4.19, batch stopped at half of today's ceiling.
std::uint32_t kernel_batch(std::uint64_t managed_pages, std::uint64_t page_size,
                           bool before_4_19 = false);

}  // namespace pagetune
