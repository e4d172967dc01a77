// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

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

constexpr std::size_t largest_file = std::size_t{256} << 20;
Error too_large(const Path& path);

// The file as plain text. Files over 256 MiB are refused.
std::string read_file(const Path& path);

// The trimmed text of a small file that may be missing or unreadable.
std::optional<std::string> read_value(const Path& path);

bool path_exists(const Path& path);

// Small files: those on disk, or those that were taken from an archive.
class Tree {
public:
    Tree() = default;
    explicit Tree(std::map<Path, std::string> files) : held_(std::move(files)) {}

    // As read_value().
    [[nodiscard]] std::optional<std::string> value(const Path& path) const;
    [[nodiscard]] std::vector<Path> subfolders(const Path& folder) const;

private:
    std::optional<std::map<Path, std::string>> held_;
};

}  // namespace pagetune
