// SPDX-License-Identifier: GPL-2.0-only
#include "system/bundle.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"

namespace pagetune {
namespace {

struct Known {
    const char* pattern;  // from the machine's root; ** crosses folders
    Role role;
};

// Inside these, what the table does not name is searched only for the kernel's reports.
const std::set<std::string, std::less<>> system_folders = {
    "boot",        "dev",         "etc", "lib", "proc", "run", "sos_commands", "sos_logs",
    "sos_reports", "sos_strings", "sys", "usr", "var",  "FS",  "proto"};

constexpr std::array known_files = {
    Known{"proc/zoneinfo", Role::proc_file},
    Known{"proc/buddyinfo", Role::proc_file},
    Known{"proc/pagetypeinfo", Role::proc_file},
    Known{"proc/vmstat", Role::proc_file},
    Known{"proc/meminfo", Role::proc_file},
    Known{"proc/slabinfo", Role::proc_file},
    Known{"proc/vmallocinfo", Role::proc_file},
    Known{"proc/allocinfo", Role::proc_file},
    Known{"proc/*info.txt", Role::proc_file},
    Known{"proc/vmstat.txt", Role::proc_file},
    Known{"proc/version", Role::proc_file},
    Known{"proc/pressure/memory", Role::proc_file},
    Known{"sos_commands/kernel/sysctl_-a", Role::proc_file},
    Known{"proc/sys/vm/*", Role::setting},
    Known{"proc/sys/kernel/numa_balancing", Role::setting},
    Known{"proc/sys/kernel/osrelease", Role::setting},
    Known{"proc/modules", Role::setting},
    Known{"proc/net/sockstat", Role::setting},
    Known{"proc/spl/kstat/zfs/arcstats", Role::setting},
    Known{"proc/sysvipc/shm", Role::setting},
    // As a copy of /proc alone has them.
    Known{"sys/vm/*", Role::setting},
    Known{"sys/kernel/numa_balancing", Role::setting},
    Known{"sys/kernel/osrelease", Role::setting},
    Known{"sys/devices/system/cpu/isolated", Role::setting},
    Known{"sys/devices/system/cpu/nohz_full", Role::setting},
    Known{"sys/devices/system/cpu/possible", Role::setting},
    Known{"sys/devices/system/node/node*/cpulist", Role::setting},
    Known{"sys/devices/system/node/node*/numastat", Role::setting},
    Known{"sys/devices/system/node/node*/hugepages/*/*_hugepages", Role::setting},
    Known{"sys/kernel/mm/hugepages/*/*_hugepages", Role::setting},
    Known{"sys/kernel/mm/transparent_hugepage/enabled", Role::setting},
    Known{"sys/kernel/mm/transparent_hugepage/defrag", Role::setting},
    Known{"sys/fs/cgroup/cgroup.controllers", Role::setting},
    Known{"sys/devices/virtual/block/zram*/mm_stat", Role::setting},
    Known{"sys/kernel/debug/hv-balloon", Role::setting},
    Known{"sys/kernel/debug/vmmemctl", Role::setting},
    Known{"sys/fs/cgroup/cgroup.stat", Role::setting},
    Known{"sys/fs/cgroup/cgroup.type", Role::setting},
    Known{"sys/fs/cgroup/**cpuset.cpus.*", Role::setting},
    Known{"sys/kernel/mm/pagetune/isolated_cpus", Role::setting},
    Known{"sos_commands/kernel/dmesg*", Role::log},
    Known{"sos_commands/logs/journalctl*", Role::log},
    Known{"sos_strings/logs/*", Role::log},
    Known{"sys/fs/pstore/*", Role::log},
    Known{"var/crash/*/*dmesg*", Role::log},
    Known{"var/log/dmesg*", Role::log},
    Known{"var/log/journal/*/system*.journal*", Role::log},
    Known{"run/log/journal/*/system*.journal*", Role::log},
    Known{"var/log/kern*", Role::log},
    Known{"var/log/messages*", Role::log},
    Known{"var/log/syslog*", Role::log},
};

// Beside the logs, /var/log has records of logins and of load, and a link to its own manual.
constexpr std::array never_logs = {"*/[bw]tmp*",  "*/lastlog*", "*/faillog", "*/sa/*",
                                   "*/sysstat/*", "*/atop/*",   "*/pcp/*",   "*/README"};

bool matches(const Known& known, const std::string& name) {
    return fnmatch(known.pattern, name.c_str(), contains(known.pattern, "**") ? 0 : FNM_PATHNAME) ==
           0;
}

Role role_by_own_name(const std::string& name) {
    const auto lower = lower_case(name);
    for (const auto* file : {"zoneinfo", "buddyinfo", "pagetypeinfo", "vmstat", "meminfo",
                             "slabinfo", "vmallocinfo", "version"})
        if (lower == file || lower == std::string(file) + ".txt")
            return Role::proc_file;
    for (const auto* start : {"dmesg", "kern.log", "messages", "syslog", "journal"})
        if (lower.starts_with(start))
            return Role::log;
    return Role::loose;
}

struct Located {
    Path root;
    Role role = Role::other;
};

// The way to a machine's tree can have any names in it: sos writes to /var/tmp.
Located locate(const std::string& name) {
    const Path path = name;
    std::optional<Path> system_root;
    Path root;
    bool is_foreign = false;
    for (const auto& part : path.parent_path()) {
        const auto inside = name.substr(root.empty() ? 0 : root.string().size() + 1);
        if (inside == "pressure/memory")
            return {root, Role::proc_file};
        if (system_folders.contains(part.string()) && !inside.starts_with("var/tmp/")) {
            for (const auto& known : known_files)
                if (matches(known, inside))
                    return {root, known.role};
            system_root = system_root ? system_root : root;
            // There a file by a known name is of one node, task or program.
            is_foreign |= std::ranges::count(inside, '/') > 1;
        }
        root /= part;
    }
    const auto role = role_by_own_name(path.filename());
    // Such as .git, or the file of attributes that macOS adds for each.
    const bool is_hidden = std::ranges::any_of(
        path, [](const Path& part) { return part.string().starts_with('.') && part != ".."; });
    const bool is_other = is_foreign || (role == Role::loose && (system_root || is_hidden));
    return {system_root.value_or(root), is_other ? Role::other : role};
}

}  // namespace

Path root_of(const std::string& name) {
    return locate(name).root;
}

Role role_of(const std::string& name) {
    return locate(name).role;
}

bool may_be_log(const std::string& name) {
    const auto role = role_of(name);
    const auto path = '/' + name;
    const auto is_like = [&](const char* pattern) {
        return fnmatch(pattern, path.c_str(), 0) == 0;
    };
    return role == Role::log || ((role == Role::loose || contains(path, "/var/log")) &&
                                 !std::ranges::any_of(never_logs, is_like));
}

std::vector<std::string> patterns_of(Role role) {
    std::vector<std::string> patterns;
    for (const auto& known : known_files)
        if (known.role == role)
            patterns.emplace_back(known.pattern);
    return patterns;
}

}  // namespace pagetune
