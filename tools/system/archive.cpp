// SPDX-License-Identifier: GPL-2.0-only
#include "system/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/text.hpp"

namespace pagetune {
namespace {

constexpr std::size_t piece_size = 128 << 10;
constexpr std::uint64_t most_entries = 500000;
constexpr std::uint64_t most_unpacked = std::uint64_t{8} << 30;
// A compressed log, in a sosreport, in a zip.
constexpr int deepest = 3;

using Archive = std::unique_ptr<archive, int (*)(archive*)>;

struct Walk {
    const MemberVisitor& visitor;
    std::string input;
    std::uint64_t entries = 0;
    std::uint64_t unpacked = 0;
    std::vector<std::string> damage;
};

// The other filters would start programs, or take mail for uuencoded files.
Archive new_reader(bool knows_tar = true) {
    Archive reader(archive_read_new(), archive_read_free);
    for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                               archive_read_support_filter_xz, archive_read_support_filter_zstd,
                               archive_read_support_filter_lz4, archive_read_support_format_zip,
                               archive_read_support_format_7zip, archive_read_support_format_raw,
                               archive_read_support_format_empty})
        support(reader.get());
    if (knows_tar)
        archive_read_support_format_tar(reader.get());
    return reader;
}

std::string problem_of(archive* reader) {
    const char* text = archive_error_string(reader);
    return text != nullptr ? text : "it is cut short";
}

void note_damage(Walk& walk, const std::string& name, archive* reader) {
    if (walk.damage.size() < 8)
        walk.damage.push_back(fmt::format("the rest of {} ({})", name, problem_of(reader)));
}

void check_limits(const Walk& walk, archive* reader) {
    // Sizes that an archive declares are counted in advance. A stream declares none.
    const auto streamed = archive_filter_count(reader) > 1 ? archive_filter_bytes(reader, 0) : 0;
    if (std::max<std::uint64_t>(walk.unpacked, streamed) > most_unpacked)
        throw Error(Exit::usage, walk.input + " unpacks to more than 8 GiB",
                    "Unpack it, and give the files that matter.");
    if (walk.entries > most_entries)
        throw Error(Exit::usage, walk.input + " has more than 500,000 entries",
                    "Unpack it, and give the folder.");
}

// Gives text in UTF-8, piece by piece.
void visit_text(Walk& walk, archive* reader, const std::string& name, bool in_archive) {
    std::string piece;
    std::string mark;
    bool started = false;
    bool ended = false;
    Member member{
        name, in_archive, [&]() -> std::string_view {
            piece.resize(piece_size);
            const auto size = ended ? 0 : archive_read_data(reader, piece.data(), piece.size());
            check_limits(walk, reader);
            if (size < 0)
                note_damage(walk, name, reader);
            ended = size <= 0;
            const std::string_view bytes(piece.data(), ended ? 0 : size);
            const bool is_first = !std::exchange(started, true);
            if (is_first && (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")))
                mark = bytes.substr(0, 2);
            if (ended || (mark.empty() && !is_first))
                return bytes;
            return piece = plain_text((is_first ? "" : mark) + std::string(bytes));
        }};
    walk.visitor.visit(member);
}

bool is_packed(std::string_view name) {
    for (const auto* suffix :
         {".gz", ".tgz", ".bz2", ".tbz", ".xz", ".txz", ".zst", ".lz4", ".zip", ".tar"})
        if (name.ends_with(suffix))
            return true;
    return false;
}

void visit_all(Walk& walk, archive* reader, const std::string& name, int depth);

void visit_nested(Walk& walk, archive* outer, const std::string& name, int depth) {
    struct Source {
        archive* outer;
        std::string piece = std::string(piece_size, 0);
    } source{outer};
    const auto read = [](archive*, void* data, const void** piece) {
        auto& from = *static_cast<Source*>(data);
        *piece = from.piece.data();
        return archive_read_data(from.outer, from.piece.data(), from.piece.size());
    };
    const auto inner = new_reader();
    if (archive_read_open(inner.get(), &source, nullptr, read, nullptr) != ARCHIVE_OK)
        note_damage(walk, name, inner.get());
    else
        visit_all(walk, inner.get(), name, depth + 1);
    walk.unpacked += std::max<std::int64_t>(archive_filter_bytes(inner.get(), 0), 0);
}

void visit_all(Walk& walk, archive* reader, const std::string& name, int depth) {
    archive_entry* entry = nullptr;
    int status = 0;
    while ((status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK ||
           status == ARCHIVE_WARN) {
        if (archive_format(reader) == ARCHIVE_FORMAT_RAW) {
            visit_text(walk, reader, name, depth > 1);
            return;
        }
        walk.entries++;
        walk.unpacked += std::clamp<std::int64_t>(archive_entry_size(entry), 0, most_unpacked + 1);
        check_limits(walk, reader);
        const char* own = archive_entry_pathname(entry);
        const auto path =
            (Path(depth > 1 ? name : "") / Path(own != nullptr ? own : "?").relative_path())
                .lexically_normal()
                .string();
        if (archive_entry_filetype(entry) != AE_IFREG || !walk.visitor.wants(path))
            continue;
        if (is_packed(path) && depth < deepest)
            visit_nested(walk, reader, path, depth);
        else
            visit_text(walk, reader, path, true);
    }
    if (status != ARCHIVE_EOF)
        note_damage(walk, name, reader);
}

}  // namespace

std::string input_name(const Path& input) {
    return input == "-" ? "standard input" : input.string();
}

std::vector<std::string> visit_members(const Path& input, const MemberVisitor& visitor) {
    const Descriptor file(input == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(input.c_str(), O_RDONLY | O_CLOEXEC));
    if (file.get() < 0)
        throw file_error("read", input, errno == ENOENT ? Exit::usage : Exit::failed);
    Walk walk{visitor, input_name(input)};
    // A log that was truncated while open starts with zeroes, which is also how a tar file ends.
    for (const bool knows_tar : {true, false}) {
        const auto reader = new_reader(knows_tar);
        if (archive_read_open_fd(reader.get(), file.get(), piece_size) != ARCHIVE_OK)
            throw Error(Exit::usage,
                        fmt::format("cannot read {}: {}", walk.input, problem_of(reader.get())),
                        "Check that it is the right file, and that it is whole.");
        visit_all(walk, reader.get(), walk.input, 1);
        if (walk.entries > 0 ||
            (archive_format(reader.get()) & ARCHIVE_FORMAT_BASE_MASK) != ARCHIVE_FORMAT_TAR)
            break;
        if (lseek(file.get(), 0, SEEK_SET) != 0)
            throw Error(Exit::usage, walk.input + " starts with zeroes", "Give it as a file.");
    }
    return walk.damage;
}

}  // namespace pagetune
