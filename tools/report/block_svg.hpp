// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The map of the pageblocks and the ranges, as a drawing.
#include "model/pool.hpp"

namespace pagetune {

std::string block_map_svg(const Survey& survey);

}  // namespace pagetune
