// SPDX-License-Identifier: GPL-2.0-only
#include "system/journal.hpp"

#include <dlfcn.h>
#include <endian.h>
#include <fmt/core.h>
#include <systemd/sd-journal.h>

#include <algorithm>
#include <cstring>
#include <ctime>

namespace pagetune {
namespace {

// Of n_entries in the file's header, which systemd documents as stable.
constexpr std::size_t offset_of_entry_count = 152;

// Linked, it and what it needs would add a seventh to the time of every pagetune show.
struct Libsystemd {
    template <typename Function>
    Function* find(const char* name) {
        auto* found = handle != nullptr ? dlsym(handle, name) : nullptr;
        is_whole &= found != nullptr;
        return reinterpret_cast<Function*>(found);
    }

    void* handle = dlopen("libsystemd.so.0", RTLD_NOW);
    bool is_whole = true;
    decltype(&sd_journal_open_files) open_files =
        find<decltype(sd_journal_open_files)>("sd_journal_open_files");
    decltype(&sd_journal_close) close = find<decltype(sd_journal_close)>("sd_journal_close");
    decltype(&sd_journal_next) next = find<decltype(sd_journal_next)>("sd_journal_next");
    decltype(&sd_journal_get_data) get_data =
        find<decltype(sd_journal_get_data)>("sd_journal_get_data");
    decltype(&sd_journal_get_realtime_usec) get_realtime_usec =
        find<decltype(sd_journal_get_realtime_usec)>("sd_journal_get_realtime_usec");
};

const Libsystemd& libsystemd() {
    static const Libsystemd library;
    return library;
}

std::uint64_t entries_in_header(std::string_view start) {
    std::uint64_t count = 0;
    if (start.size() >= offset_of_entry_count + sizeof(count))
        std::memcpy(&count, start.data() + offset_of_entry_count, sizeof(count));
    return le64toh(count);
}

std::optional<std::string> entry_field(sd_journal* journal, const char* name) {
    const void* data = nullptr;
    std::size_t size = 0;
    if (libsystemd().get_data(journal, name, &data, &size) < 0)
        return std::nullopt;
    return std::string(
        std::string_view(static_cast<const char*>(data), size).substr(std::strlen(name) + 1));
}

std::string entry_time(sd_journal* journal) {
    std::uint64_t microseconds = 0;
    libsystemd().get_realtime_usec(journal, &microseconds);
    const auto seconds = static_cast<std::time_t>(microseconds / 1000000);
    std::tm parts{};
    gmtime_r(&seconds, &parts);
    std::string text(32, 0);
    text.resize(std::strftime(text.data(), text.size(), "%FT%TZ", &parts));
    return text;
}

bool is_kernel_entry(sd_journal* journal) {
    return entry_field(journal, "_TRANSPORT") == "kernel" ||
           entry_field(journal, "SYSLOG_IDENTIFIER") == "kernel";
}

std::string journal_problem(int status) {
    return status == -EPROTONOSUPPORT ? "it is damaged, or needs a newer libsystemd"
           : status == -ENODATA       ? "it is cut short"
           : status == -EBADMSG       ? "it is damaged"
                                      : std::strerror(-status);
}

}  // namespace

bool is_journal(std::string_view start) {
    return start.starts_with("LPKSHHRH");
}

std::string read_journal(Bytes& bytes, const std::function<void(std::string_view line)>& take) {
    const auto& library = libsystemd();
    if (!library.is_whole)
        return "libsystemd is not installed";
    const auto entries = entries_in_header(bytes.peek());
    const SeekableFile file(bytes);
    if (!file.problem().empty())
        return file.problem();
    std::array<const char*, 2> paths = {file.path(), nullptr};
    sd_journal* journal = nullptr;
    if (const int status = library.open_files(&journal, paths.data(), 0); status < 0)
        return journal_problem(status);
    const std::unique_ptr<sd_journal, void (*)(sd_journal*)> owner(journal, library.close);

    // libsystemd passes over damaged entries without a word, so they are counted.
    std::uint64_t whole = 0;
    for (; library.next(journal) > 0; whole++) {
        if (!is_kernel_entry(journal))
            continue;
        // The entry of an empty line has no message.
        auto message = entry_field(journal, "MESSAGE").value_or("");
        std::ranges::replace(message, '\n', ' ');
        take(fmt::format("{} {} kernel: {}\n", entry_time(journal),
                         entry_field(journal, "_HOSTNAME").value_or(""), message));
    }
    return whole >= entries
               ? ""
               : fmt::format("{} of its {} entries are damaged", entries - whole, entries);
}

}  // namespace pagetune
