// SPDX-License-Identifier: GPL-2.0-only
// What /proc says about interrupts and tasks.
#pragma once

#include "model/noise.hpp"

namespace pagetune {

// Leaves out the lines that do not count for each CPU.
std::vector<Interrupts> parse_interrupts(std::string_view text);

struct TaskStat {
    Task task;  // its pid is the thread's
    std::uint64_t parent = 0;
};

// The text of /proc/PID/stat.
std::optional<TaskStat> parse_task_stat(std::string_view text);

}  // namespace pagetune
