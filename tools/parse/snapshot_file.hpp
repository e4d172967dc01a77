// SPDX-License-Identifier: GPL-2.0-only
// The versioned JSON file that `pagetune snapshot` writes.
#pragma once

#include "model/snapshot.hpp"

namespace pagetune {

std::string write_snapshot(const Snapshot& snapshot);

// Keys that a later release adds are ignored. Errors name the file and the key.
Snapshot parse_snapshot(std::string_view file, std::string_view text);

}  // namespace pagetune
