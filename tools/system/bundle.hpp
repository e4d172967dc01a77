// SPDX-License-Identifier: GPL-2.0-only
// What is where in a sosreport, a supportconfig, a bugreport, or any folder or archive of files.
#pragma once

#include "system/archive.hpp"

namespace pagetune {

enum class Role {
    none,
    proc_file,  // named for what it holds
    setting,    // one value from /proc/sys or /sys
    log,
    loose,  // it may hold anything
};

// Of a path inside the folder or archive.
Role role_of(const std::string& name);

// The folder that stands for the machine's "/": what precedes proc/ or sys/, or the file's own.
Path root_of(const std::string& name);

// As visit_members(), but the input may be a folder too. Only the roles that are wanted are read.
std::vector<std::string> visit_bundle(const Path& input, const std::function<bool(Role)>& wants,
                                      const std::function<void(Member&, Role)>& visit);

}  // namespace pagetune
