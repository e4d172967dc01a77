// SPDX-License-Identifier: GPL-2.0-only
// Writing the kernel's own settings, by their name_of().
#pragma once

#include <sys/types.h>

#include "system/machine.hpp"

namespace pagetune {

// Writes only those that differ: the kernel stops adjusting a min_free_kbytes that was written.
void write_tunables(const Host& host, const Tunables& values);

// A child process that writes the values when this object goes, or this process does, even if it is
// killed. The module cannot hold them on a lease.
class TunablesRestorer {
public:
    TunablesRestorer(const Host& host, const Tunables& values);
    TunablesRestorer(const TunablesRestorer&) = delete;
    TunablesRestorer& operator=(const TunablesRestorer&) = delete;
    ~TunablesRestorer();

private:
    pid_t child_ = 0;
};

}  // namespace pagetune
