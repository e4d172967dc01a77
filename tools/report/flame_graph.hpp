// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/holders.hpp"

namespace pagetune {

// All memory at the bottom, its kinds above that, and their holders on top.
std::string flame_graph_svg(const Account& account);

}  // namespace pagetune
