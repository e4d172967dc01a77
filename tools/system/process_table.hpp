// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// What /proc says about other processes.
#include <sys/types.h>

#include <functional>

#include "model/noise.hpp"
#include "system/files.hpp"

namespace pagetune {

// The processes in /proc, or the threads in a task folder.
std::vector<std::uint32_t> numbered_folders(const Path& folder);

bool is_stopped(pid_t pid);
std::vector<pid_t> children_of(pid_t parent);

// "process 12 (pagetune), which is stopped". 0 stands for one that we cannot see.
std::string describe_process(pid_t pid);

// Every thread.
std::vector<Task> list_tasks();
// The kernel function that it sleeps in. Empty, or "0", where that is not shown.
std::string sleeps_in(const Task& task);

// Each page frame that the process maps. It needs root, and leaves out hugetlb pages.
void visit_frames(std::uint32_t pid, const std::function<void(std::uint64_t pfn)>& visit);

}  // namespace pagetune
