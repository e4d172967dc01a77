// SPDX-License-Identifier: GPL-2.0-only
// What is where in a sosreport, a supportconfig, a bugreport, or any folder or archive of files.
#pragma once

#include "system/files.hpp"

namespace pagetune {

enum class Role {
    proc_file,  // named for what it holds
    setting,    // one value from /proc/sys or /sys
    log,
    loose,  // it may hold anything
    other,  // the rest of a machine's tree, where a vmstat is of one node, task or program
};

// All of these take a path inside the folder or archive.
Role role_of(const std::string& name);

// The folder that stands for the machine's "/": what precedes proc/ or sys/, or the file's own.
Path root_of(const std::string& name);

// Whether it is where kernel logs are kept, so that no all-clear can be given without reading it.
bool may_be_log(const std::string& name);

// For glob(), from a machine's root.
std::vector<std::string> patterns_of(Role role);

}  // namespace pagetune
