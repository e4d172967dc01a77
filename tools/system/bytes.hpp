// SPDX-License-Identifier: GPL-2.0-only
// The content of a file, a pipe or a member of an archive, read once from its start.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>

#include "system/files.hpp"

namespace pagetune {

constexpr std::size_t piece_size = 128 << 10;

class Bytes {
public:
    // It fills the start of `room`, and gives 0 at the end. It runs inside libarchive, so it
    // never throws.
    using Read = std::function<std::size_t(std::span<char> room)>;

    // `file` is a regular file that holds just these bytes, if there is one.
    explicit Bytes(Read read, Path file = {});

    // The next piece, which lasts until the one after it is asked for. Only the last is under
    // 4 KiB, so the first shows what kind of file it is. Empty at the end.
    std::string_view peek();
    std::string_view next();

    [[nodiscard]] const Path& file() const { return file_; }

private:
    Read read_;
    Path file_;
    std::unique_ptr<std::array<char, piece_size>> piece_;
    std::size_t size_ = 0;
    bool ended_ = false;
};

// For formats that cannot be read in one pass: the bytes' own file, or else a private copy in the
// folder for temporary files, which goes with its owner.
class SeekableFile {
public:
    explicit SeekableFile(Bytes& bytes);
    SeekableFile(const SeekableFile&) = delete;
    SeekableFile& operator=(const SeekableFile&) = delete;
    ~SeekableFile();

    [[nodiscard]] const char* path() const { return path_.c_str(); }
    // Why there is no such file, or "".
    [[nodiscard]] const std::string& problem() const { return problem_; }

private:
    std::string path_;
    std::string problem_;
    bool is_copy_ = false;
};

}  // namespace pagetune
