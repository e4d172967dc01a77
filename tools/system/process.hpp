// SPDX-License-Identifier: GPL-2.0-only
// The user's own commands.
#pragma once

#include <sys/types.h>

#include "model/trial.hpp"
#include "system/signals.hpp"

namespace pagetune {

struct User {
    std::string name;
    std::string home;
    uid_t uid = 0;
    gid_t gid = 0;
};

// By name or number.
User find_user(const std::string& name);

struct Program {
    std::vector<std::string> words;
    std::optional<User> user;
    bool output_to_stderr = false;
    // It gets no input, its output is dropped, and it and all that it started end with us or
    // at the deadline.
    bool unattended = false;
    Clock::time_point deadline = Clock::time_point::max();
};

struct Finished {
    RunTimes times;
    std::string failure;  // such as "exited with status 1"; empty for success
    bool cut_short = false;
    bool paused = false;  // it or we were stopped meanwhile, so its times mean nothing
};

// With the affinity that we were started with. Needs catch_interrupts().
Finished run_program(const Program& program);

}  // namespace pagetune
