// SPDX-License-Identifier: GPL-2.0-only
#include "system/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "model/lines.hpp"
#include "model/text.hpp"

namespace pagetune {
namespace {

constexpr std::size_t largest_file = std::size_t{256} << 20;

Error too_large(const Path& path) {
    return {Exit::usage, fmt::format("{} is larger than 256 MiB", path.string()),
            "Check that it is the right file."};
}

bool write_all(int fd, std::string_view text) {
    while (!text.empty()) {
        const auto written = write(fd, text.data(), text.size());
        if (written < 0 && errno != EINTR)
            return false;
        text.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
    }
    return true;
}

}  // namespace

Descriptor::~Descriptor() {
    if (fd_ >= 0)
        close(fd_);
}

Error file_error(std::string_view action, const Path& path, Exit status) {
    const int code = errno;
    return {status, fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(code)),
            code == EACCES || code == EPERM ? "Check its permissions, or run as root."
            : code == ENOSPC                ? "Free some space."
                                            : "Check the path.",
            code};
}

std::string read_file(const Path& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    if (file.get() < 0 || fstat(file.get(), &status) != 0)
        throw file_error("read", path, errno == ENOENT ? Exit::usage : Exit::failed);
    if (static_cast<std::size_t>(status.st_size) > largest_file)
        throw too_large(path);

    std::string bytes;
    bytes.reserve(static_cast<std::size_t>(status.st_size));
    std::array<char, 65536> buffer;
    while (const auto length = read(file.get(), buffer.data(), buffer.size())) {
        if (length < 0 && errno != EINTR)
            throw file_error("read", path, errno == EISDIR ? Exit::usage : Exit::failed);
        if (length < 0)
            continue;
        if (bytes.size() + static_cast<std::size_t>(length) > largest_file)
            throw too_large(path);
        bytes.append(buffer.data(), static_cast<std::size_t>(length));
    }
    return plain_text(std::move(bytes));
}

std::optional<std::string> read_value(const Path& path) {
    if (access(path.c_str(), R_OK) != 0)
        return std::nullopt;
    try {
        return std::string(trim(read_file(path)));
    } catch (const Error& error) {
        if (error.code == 0)
            throw;
        return std::nullopt;
    }
}

void write_value(const Path& path, std::string_view text) {
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (file.get() < 0 || !write_all(file.get(), text))
        throw file_error("write", path);
}

void replace_file(const Path& path, std::string_view text) {
    // Renaming over /dev/stdout or a pipe would destroy it.
    struct stat status {};
    const bool existed = stat(path.c_str(), &status) == 0;
    if (existed && !S_ISREG(status.st_mode))
        return write_value(path, text);

    const Path target = existed ? std::filesystem::canonical(path) : path;
    auto temporary = target.string() + ".XXXXXX";
    const Descriptor file(mkostemp(temporary.data(), O_CLOEXEC));
    if (file.get() < 0)
        throw file_error("write", path);
    const mode_t mask = umask(0);
    umask(mask);
    if (fchmod(file.get(), existed ? status.st_mode & 0777 : 0666 & ~mask) != 0 ||
        !write_all(file.get(), text) || fsync(file.get()) != 0 ||
        rename(temporary.c_str(), target.c_str()) != 0) {
        const int code = errno;
        unlink(temporary.c_str());
        errno = code;
        throw file_error("write", path);
    }
}

bool path_exists(const Path& path) {
    return access(path.c_str(), F_OK) == 0;
}

void print(std::string_view text) {
    if (!write_all(STDOUT_FILENO, text))
        throw file_error("write", "standard output");
}

}  // namespace pagetune
