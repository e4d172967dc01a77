// SPDX-License-Identifier: GPL-2.0-only
#include "system/process_table.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "system/files.hpp"

namespace pagetune {
namespace {

struct Entry {
    std::string name;
    bool stopped = false;
    std::uint64_t parent = 0;
};

// The line reads "pid (name) state parent ...", and the name may hold anything.
Entry entry_of(std::uint64_t pid) {
    const auto line = read_value(fmt::format("/proc/{}/stat", pid)).value_or("");
    const auto open = line.find('(');
    const auto close = line.rfind(')');
    if (open == std::string::npos || close == std::string::npos)
        return {};
    auto rest = std::string_view(line).substr(close + 1);
    return {line.substr(open + 1, close - open - 1), lower_case(take_word(rest)) == "t",
            to_number(take_word(rest)).value_or(0)};
}

}  // namespace

bool is_stopped(pid_t pid) {
    return entry_of(pid).stopped;
}

std::vector<pid_t> children_of(pid_t parent) {
    std::vector<pid_t> children;
    std::error_code missing;
    for (const auto& folder : std::filesystem::directory_iterator("/proc", missing))
        if (const auto pid = to_number(folder.path().filename().string());
            pid && std::cmp_equal(entry_of(*pid).parent, parent))
            children.push_back(static_cast<pid_t>(*pid));
    return children;
}

std::string describe_process(pid_t pid) {
    if (pid <= 0)
        return "a process in another PID namespace";
    const auto entry = entry_of(pid);
    return fmt::format("process {}{}{}", pid,
                       entry.name.empty() ? "" : " (" + printable(entry.name) + ")",
                       entry.stopped ? ", which is stopped" : "");
}

}  // namespace pagetune
