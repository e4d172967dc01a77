// SPDX-License-Identifier: GPL-2.0-only
#include "system/tunables.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "model/tunables.hpp"
#include "system/output.hpp"

namespace pagetune {
namespace {

constexpr int restore_signal = SIGUSR1;

// Its own session keeps the terminal's signals from it. It must not keep a socket, and its lease.
[[noreturn]] void restore_when_told(pid_t parent, const Host& host, const Tunables& values) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, restore_signal);
    setsid();
    closefrom(STDERR_FILENO + 1);
    prctl(PR_SET_PDEATHSIG, restore_signal);
    for (int signal = 0; getppid() == parent && signal != restore_signal;)
        sigwait(&awaited, &signal);
    try {
        write_tunables(host, values);
    } catch (const Error& error) {
        remark(std::string("pagetune: ") + error.what() + '\n');
    }
    _exit(0);
}

}  // namespace

void write_tunables(const Host& host, const Tunables& values) {
    for (const auto& tunable : tunables()) {
        const auto wanted = values.find(name_of(tunable));
        const auto file = file_of(tunable, host.proc, host.sys);
        if (wanted != values.end() &&
            tunable_value(read_value(file).value_or("")) != wanted->second)
            write_value(file, wanted->second);
    }
}

TunablesRestorer::TunablesRestorer(const Host& host, const Tunables& values) {
    if (values.empty())
        return;
    const auto parent = getpid();
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    child_ = fork();
    if (child_ == 0)
        restore_when_told(parent, host, values);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    if (child_ < 0)
        throw file_error("start a process to restore", "the sysctls");
}

TunablesRestorer::~TunablesRestorer() {
    if (child_ <= 0)
        return;
    kill(child_, restore_signal);
    while (waitpid(child_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

}  // namespace pagetune
