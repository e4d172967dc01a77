// SPDX-License-Identifier: GPL-2.0-only
// Folders, which give what an archive of them would.
#pragma once

#include "system/archive.hpp"

namespace pagetune {

// Whether it is the root, /proc or /sys of a running system. Such a folder is never walked:
// reading some of its files blocks, or interrupts every CPU.
bool is_live(const Path& folder);

// Visits each file at any depth, in the order of their names, and follows no link. Of a running
// system it visits only what matches `live_patterns`, which start at its root.
void visit_folder(const Path& folder, const std::vector<std::string>& live_patterns,
                  const MemberVisitor& visitor, Listing& listing);

}  // namespace pagetune
