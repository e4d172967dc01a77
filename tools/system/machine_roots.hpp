// SPDX-License-Identifier: GPL-2.0-only
// Which machine a log is of, where a folder or archive may hold several.
#pragma once

#include <set>

#include "system/files.hpp"

namespace pagetune {

// `machines` are the roots of all folders that have /proc files or a snapshot, with `chosen`.
bool is_log_of(const std::string& name, const Path& chosen, const std::set<Path>& machines);

}  // namespace pagetune
