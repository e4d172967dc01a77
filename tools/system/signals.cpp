// SPDX-License-Identifier: GPL-2.0-only
#include "system/signals.hpp"

#include <poll.h>

#include <algorithm>
#include <csignal>
#include <map>

#include "base/units.hpp"

namespace pagetune {
namespace {

volatile std::sig_atomic_t signalled = 0;
volatile std::sig_atomic_t resumed = 0;
std::map<int, struct sigaction> inherited;

void handle(int number, void (*handler)(int)) {
    struct sigaction action {};
    struct sigaction before {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, &before);
    inherited.try_emplace(number, before);
}

bool is_ignored(int number) {
    struct sigaction now {};
    return sigaction(number, nullptr, &now) == 0 && now.sa_handler == SIG_IGN;
}

}  // namespace

void catch_interrupts() {
    // Shells ignore SIGINT in any background job, so that says nothing of the user's wish.
    for (const int number : {SIGINT, SIGTERM, SIGHUP})
        if (number != SIGHUP || !is_ignored(number))
            handle(number, [](int) { signalled = 1; });
    handle(SIGCONT, [](int) { resumed = resumed + 1; });
    // If our parent ignored it, there would be no child to wait for.
    std::signal(SIGCHLD, SIG_DFL);
}

int times_resumed() {
    return resumed;
}

void restore_signals() {
    for (const auto& [number, action] : inherited)
        sigaction(number, &action, nullptr);
}

// A signal just before poll() is seen at the next turn.
bool wait_for(int fd, Clock::time_point end, bool interruptible) {
    pollfd waiting{.fd = fd, .events = POLLIN};
    while (Clock::now() < end && !(interruptible && interrupted())) {
        const auto left = std::chrono::ceil<Milliseconds>(end - Clock::now());
        if (poll(&waiting, 1, static_cast<int>(std::clamp<long>(left.count(), 0, 1000))) > 0)
            return true;
    }
    return false;
}

bool interrupted() {
    return signalled != 0;
}

void clear_interrupt() {
    signalled = 0;
}

bool sleep_until(Clock::time_point end) {
    wait_for(-1, end, true);
    return !interrupted();
}

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace pagetune
