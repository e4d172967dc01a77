// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// What /proc says about other processes.
#include <sys/types.h>

#include <string>
#include <vector>

namespace pagetune {

bool is_stopped(pid_t pid);
std::vector<pid_t> children_of(pid_t parent);

// "process 12 (pagetune), which is stopped". 0 stands for one that we cannot see.
std::string describe_process(pid_t pid);

}  // namespace pagetune
