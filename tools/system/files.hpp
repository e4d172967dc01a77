// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "model/error.hpp"

namespace pagetune {

using Path = std::filesystem::path;

class Descriptor {
public:
    explicit Descriptor(int fd) : fd_(fd) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    [[nodiscard]] int get() const { return fd_; }

private:
    int fd_;
};

// "cannot ACTION PATH: reason", from errno.
Error file_error(std::string_view action, const Path& path, Exit status = Exit::failed);

// The file as plain text. Files over 256 MiB are refused.
std::string read_file(const Path& path);

// The trimmed text of a small file that may be missing or unreadable.
std::optional<std::string> read_value(const Path& path);

// For sysfs and sysctl files.
void write_value(const Path& path, std::string_view text);

// Readers see the old content or the new, never a part.
void replace_file(const Path& path, std::string_view text);

bool path_exists(const Path& path);

// Writes to standard output at once, and fails if it cannot.
void print(std::string_view text);

}  // namespace pagetune
