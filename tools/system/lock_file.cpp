// SPDX-License-Identifier: GPL-2.0-only
#include "system/lock_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "system/process_table.hpp"
#include "system/signals.hpp"

namespace pagetune {
namespace {

constexpr std::chrono::milliseconds retry_interval(50);

void wait_for_holder(pid_t holder, bool announce) {
    const auto cause = describe_process(holder) + " is applying or reverting a profile";
    if (is_stopped(holder))
        throw Error(Exit::failed, "a profile is being changed by " + describe_process(holder),
                    "Continue or end it, or run pagetune reset --take-over.", EBUSY);
    if (announce)
        std::fputs(fmt::format("Waiting: {}.\n", cause).c_str(), stderr);
    if (!sleep_until(Clock::now() + retry_interval))
        throw Error(Exit::failed, "stopped by a signal while " + cause, "Nothing was changed.");
}

}  // namespace

LockFile::LockFile(const Path& path) {
    mkdir(path.parent_path().c_str(), 0700);
    for (bool announced = false;;) {
        // Closing any descriptor of the file drops the lock, so the old one goes first.
        file_.reset();
        file_ =
            std::make_unique<Descriptor>(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
        struct flock whole = {.l_type = F_WRLCK};
        const bool locked = file_->get() >= 0 && fcntl(file_->get(), F_SETLK, &whole) == 0;
        if (locked && !was_broken())
            return;
        if (!locked && (file_->get() < 0 || errno != EAGAIN))
            throw file_error("lock", path);
        if (const auto holder = lock_holder(path))
            wait_for_holder(*holder, !std::exchange(announced, true));
    }
}

bool LockFile::was_broken() const {
    struct stat status {};
    return fstat(file_->get(), &status) != 0 || status.st_nlink == 0;
}

std::optional<pid_t> lock_holder(const Path& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct flock whole = {.l_type = F_WRLCK};
    if (fcntl(file.get(), F_GETLK, &whole) != 0 || whole.l_type == F_UNLCK)
        return std::nullopt;
    return whole.l_pid;
}

void break_lock(const Path& path) {
    if (unlink(path.c_str()) != 0 && errno != ENOENT)
        throw file_error("remove", path);
}

}  // namespace pagetune
