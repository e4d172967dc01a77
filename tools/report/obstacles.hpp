// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The blocks that cannot be emptied, as frag, compact and pool set name them.
#include "model/pinning.hpp"
#include "report/json.hpp"

namespace pagetune {

Json obstacles_json(const Obstacles& obstacles);

// One paragraph, or nothing if there are none. `where` is like "node 0".
std::string obstacles_text(const Obstacles& obstacles, std::string_view where);

// Null, or empty, without a census.
Json pinning_json(const Pinning& pinning);
std::string pinning_text(const Pinning& pinning, std::size_t rows);

}  // namespace pagetune
