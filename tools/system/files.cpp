// SPDX-License-Identifier: GPL-2.0-only
#include "system/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/text.hpp"

namespace pagetune {

Error too_large(const Path& path) {
    return {Exit::usage, fmt::format("{} is larger than 256 MiB", path.string()),
            "Check that it is the right file."};
}

Descriptor::~Descriptor() {
    if (fd_ >= 0)
        close(fd_);
}

Error file_error(std::string_view action, const Path& path, Exit status) {
    const int code = errno;
    return {status, fmt::format("cannot {} {}: {}", action, path.string(), std::strerror(code)),
            code == EACCES || code == EPERM ? "Check its permissions, or run as root."
            : code == EBADF                 ? "Open it, or send it to /dev/null."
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

bool path_exists(const Path& path) {
    return access(path.c_str(), F_OK) == 0;
}

std::optional<std::string> Tree::value(const Path& path) const {
    if (!held_)
        return read_value(path);
    const auto found = held_->find(path);
    return found == held_->end() ? std::nullopt : std::optional(std::string(trim(found->second)));
}

std::vector<Path> Tree::subfolders(const Path& folder) const {
    std::vector<Path> found;
    std::error_code missing;
    if (!held_) {
        for (const auto& entry : std::filesystem::directory_iterator(folder, missing))
            if (!entry.is_symlink(missing) && entry.is_directory(missing))
                found.push_back(entry.path());
        return found;
    }
    for (auto held = held_->upper_bound(folder); held != held_->end(); held++) {
        const auto inside = held->first.lexically_relative(folder);
        if (*inside.begin() == "..")
            break;
        if (inside.has_parent_path() && (found.empty() || found.back() != folder / *inside.begin()))
            found.push_back(folder / *inside.begin());
    }
    return found;
}

}  // namespace pagetune
