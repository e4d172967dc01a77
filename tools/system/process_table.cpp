// SPDX-License-Identifier: GPL-2.0-only
#include "system/process_table.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <span>

#include "base/text.hpp"
#include "parse/activity_files.hpp"
#include "system/files.hpp"

namespace pagetune {
namespace {

TaskStat stat_in(const Path& folder) {
    return parse_task_stat(read_value(folder / "stat").value_or("")).value_or(TaskStat());
}

TaskStat stat_of(std::uint64_t pid) {
    return stat_in(fmt::format("/proc/{}", pid));
}

void visit_mapped(int pagemap, std::uint64_t page, std::uint64_t end,
                  const std::function<void(std::uint64_t)>& visit) {
    constexpr std::uint64_t present = std::uint64_t{1} << 63;
    constexpr std::uint64_t frame_mask = (std::uint64_t{1} << 55) - 1;
    std::vector<std::uint64_t> entries(std::min<std::uint64_t>(end - page, 65536));
    while (page < end) {
        const auto got = pread(pagemap, entries.data(), 8 * std::min(entries.size(), end - page),
                               static_cast<off_t>(8 * page));
        if (got < 8)
            return;
        for (const auto entry : std::span(entries).first(got / 8))
            if ((entry & present) != 0)
                visit(entry & frame_mask);
        page += got / 8;
    }
}

}  // namespace

// A process may end while its folder is being read.
std::vector<std::uint32_t> numbered_folders(const Path& folder) {
    std::vector<std::uint32_t> numbers;
    std::error_code gone;
    for (std::filesystem::directory_iterator entry(folder, gone); entry != end(entry);
         entry.increment(gone))
        if (const auto number = to_number(entry->path().filename().string()))
            numbers.push_back(*number);
    return numbers;
}

bool is_stopped(pid_t pid) {
    const char state = stat_of(pid).task.state;
    return state == 'T' || state == 't';
}

std::vector<pid_t> children_of(pid_t parent) {
    std::vector<pid_t> children;
    for (const auto pid : numbered_folders("/proc"))
        if (std::cmp_equal(stat_of(pid).parent, parent))
            children.push_back(static_cast<pid_t>(pid));
    return children;
}

std::string describe_process(pid_t pid) {
    if (pid <= 0)
        return "a process in another PID namespace";
    const auto name = stat_of(pid).task.name;
    return fmt::format("process {}{}{}", pid, name.empty() ? "" : " (" + printable(name) + ")",
                       is_stopped(pid) ? ", which is stopped" : "");
}

std::vector<Task> list_tasks() {
    std::vector<Task> tasks;
    for (const auto pid : numbered_folders("/proc"))
        for (const auto thread : numbered_folders(fmt::format("/proc/{}/task", pid)))
            if (auto task = stat_in(fmt::format("/proc/{}/task/{}", pid, thread)).task;
                task.thread != 0) {
                task.pid = pid;
                tasks.push_back(task);
            }
    return tasks;
}

std::string sleeps_in(const Task& task) {
    return read_value(fmt::format("/proc/{}/task/{}/wchan", task.pid, task.thread)).value_or("");
}

// smaps tells which mappings have any page, and so spares reading vast empty ones.
void visit_frames(std::uint32_t pid, const std::function<void(std::uint64_t)>& visit) {
    const Path folder = fmt::format("/proc/{}", pid);
    const Descriptor pagemap(open((folder / "pagemap").c_str(), O_RDONLY | O_CLOEXEC));
    const auto smaps = read_value(folder / "smaps").value_or("");
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    for (auto line : split(smaps, '\n')) {
        auto word = take_word(line);
        if (word == "Rss:" && take_word(line) != "0") {
            visit_mapped(pagemap.get(), start / getpagesize(), end / getpagesize(), visit);
        } else if (!word.ends_with(':') && contains(word, "-")) {
            start = take_digits(word, 16).value_or(0);
            word.remove_prefix(1);
            end = std::max(start, take_digits(word, 16).value_or(0));
        }
    }
}

}  // namespace pagetune
