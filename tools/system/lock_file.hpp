// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// A lock between commands that names its holder, and can be taken from it.
#include <sys/types.h>

#include <memory>

#include "system/files.hpp"

namespace pagetune {

class LockFile {
public:
    // Waits for a holder that is running, and fails on one that is stopped, or at a signal.
    explicit LockFile(const Path& path);

    [[nodiscard]] bool was_broken() const;

private:
    std::unique_ptr<Descriptor> file_;
};

// 0 stands for a process that we cannot see.
std::optional<pid_t> lock_holder(const Path& path);
void break_lock(const Path& path);

}  // namespace pagetune
