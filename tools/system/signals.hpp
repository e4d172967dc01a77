// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Signals, and waiting in a way that they can end.
#include <chrono>

namespace pagetune {

using Clock = std::chrono::steady_clock;

// From here on SIGINT, SIGTERM and SIGHUP only set interrupted(). Under nohup, SIGHUP stays
// ignored. A job within a job may call it again: a signal that has come stays.
void catch_interrupts();
bool interrupted();
// For a process that runs one job after another.
void clear_interrupt();
// Grows each time that this process is continued after a stop. Needs catch_interrupts().
int times_resumed();
// For a child that is about to run the user's command.
void restore_signals();

// Returns whether `fd` became readable before the end, or before a signal.
bool wait_for(int fd, Clock::time_point end, bool interruptible = true);
// Returns false if it was interrupted.
bool sleep_until(Clock::time_point end);
double seconds_since(Clock::time_point start);

}  // namespace pagetune
