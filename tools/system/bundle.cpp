// SPDX-License-Identifier: GPL-2.0-only
#include "system/bundle.hpp"

#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"

namespace pagetune {
namespace {

struct Known {
    const char* pattern;  // from the machine's root
    Role role;
};

// Inside these, only what the table names is read.
const std::set<std::string, std::less<>> system_folders = {
    "boot",        "dev",         "etc", "lib", "proc", "run", "sos_commands", "sos_logs",
    "sos_reports", "sos_strings", "sys", "usr", "var",  "FS",  "proto"};

constexpr std::array known_files = {
    Known{"proc/zoneinfo", Role::proc_file},
    Known{"proc/buddyinfo", Role::proc_file},
    Known{"proc/pagetypeinfo", Role::proc_file},
    Known{"proc/vmstat", Role::proc_file},
    Known{"proc/meminfo", Role::proc_file},
    Known{"proc/*info.txt", Role::proc_file},
    Known{"proc/vmstat.txt", Role::proc_file},
    Known{"proc/version", Role::proc_file},
    Known{"proc/pressure/memory", Role::proc_file},
    Known{"sos_commands/kernel/sysctl_-a", Role::proc_file},
    Known{"proc/sys/vm/*", Role::setting},
    Known{"proc/sys/kernel/numa_balancing", Role::setting},
    Known{"proc/sys/kernel/osrelease", Role::setting},
    Known{"sys/devices/system/cpu/isolated", Role::setting},
    Known{"sys/devices/system/cpu/nohz_full", Role::setting},
    Known{"sys/devices/system/cpu/possible", Role::setting},
    Known{"sys/devices/system/node/node*/cpulist", Role::setting},
    Known{"sys/devices/system/node/node*/numastat", Role::setting},
    Known{"sys/devices/system/node/node*/hugepages/*/*_hugepages", Role::setting},
    Known{"sys/kernel/mm/hugepages/*/*_hugepages", Role::setting},
    Known{"sys/fs/cgroup/cpuset.cpus.isolated", Role::setting},
    Known{"sys/kernel/mm/pagetune/isolated_cpus", Role::setting},
    Known{"sos_commands/kernel/dmesg*", Role::log},
    Known{"sos_commands/logs/journalctl*", Role::log},
    Known{"sos_strings/logs/*", Role::log},
    Known{"sys/fs/pstore/*", Role::log},
    Known{"var/crash/*/*dmesg*", Role::log},
    Known{"var/log/dmesg*", Role::log},
    Known{"var/log/kern*", Role::log},
    Known{"var/log/messages*", Role::log},
    Known{"var/log/syslog*", Role::log},
};

Role role_by_own_name(const std::string& name) {
    const auto lower = lower_case(name);
    for (const auto* file :
         {"zoneinfo", "buddyinfo", "pagetypeinfo", "vmstat", "meminfo", "version"})
        if (lower == file || lower == std::string(file) + ".txt")
            return Role::proc_file;
    for (const auto* start : {"dmesg", "kern.log", "messages", "syslog", "journal"})
        if (lower.starts_with(start))
            return Role::log;
    // macOS adds a file of attributes for each.
    return name.starts_with('.') ? Role::none : Role::loose;
}

struct Located {
    Path root;
    Role role = Role::none;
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
                if (fnmatch(known.pattern, inside.c_str(), FNM_PATHNAME) == 0)
                    return {root, known.role};
            system_root = system_root ? system_root : root;
            // There a file by a known name is of one node, task or program.
            is_foreign |= std::ranges::count(inside, '/') > 1;
        }
        root /= part;
    }
    const auto role = role_by_own_name(path.filename());
    return {system_root.value_or(root),
            system_root && (is_foreign || role == Role::loose) ? Role::none : role};
}

// The folder may be a live /proc or /, so it is never walked whole.
std::set<Path> files_in(const Path& folder) {
    std::set<Path> files;
    std::error_code ignored;
    std::string escaped;
    for (const char c : folder.string())
        escaped += contains("*?[\\", {&c, 1}) ? std::string{'\\', c} : std::string{c};
    const auto add = [&](const std::string& pattern) {
        glob_t found{};
        glob((escaped + '/' + pattern).c_str(), 0, nullptr, &found);
        for (std::size_t i = 0; i < found.gl_pathc; i++)
            if (is_regular_file(Path(found.gl_pathv[i]), ignored))
                files.insert(Path(found.gl_pathv[i]).lexically_relative(folder));
        globfree(&found);
    };
    // What was unpacked here is a level or two down.
    const bool is_machine = path_exists(folder / "proc") || path_exists(folder / "self");
    for (const std::string level : {"", "*/", "*/*/"}) {
        for (const auto& known : known_files)
            if (known.role != Role::setting)
                add(level + known.pattern);
        add(level + "*");
        add(level + "pressure/memory");
        if (is_machine)
            break;
    }
    const bool top_has_files =
        std::ranges::any_of(files, [](const Path& file) { return !file.has_parent_path(); });
    std::erase_if(files, [&](const Path& file) {
        return top_has_files && file.has_parent_path() && role_of(file) == Role::loose;
    });
    // The kernel's own files have no size, and reading some of them blocks or takes long.
    std::erase_if(files, [&](const Path& file) {
        return role_of(file) != Role::proc_file &&
               (file_size(folder / file, ignored) == 0 || file == "kcore");
    });
    return files;
}

}  // namespace

Path root_of(const std::string& name) {
    return locate(name).root;
}

Role role_of(const std::string& name) {
    return locate(name).role;
}

std::vector<std::string> visit_bundle(const Path& input, const std::function<bool(Role)>& wants,
                                      const std::function<void(Member&, Role)>& visit) {
    const MemberVisitor visitor{[&](const std::string& name) { return wants(role_of(name)); },
                                [&](Member& member) {
                                    visit(member,
                                          member.in_archive ? role_of(member.name) : Role::loose);
                                }};
    std::error_code ignored;
    if (!is_directory(input, ignored))
        return visit_members(input, visitor);

    // Those that are named for what they hold come first.
    const auto files = files_in(input);
    std::vector<std::string> damage;
    for (const auto role : {Role::proc_file, Role::log, Role::loose})
        for (const auto& file : files) {
            if (role_of(file) != role || !wants(role))
                continue;
            const auto visit_file = [&](Member& member) {
                if (!std::exchange(member.in_archive, true))
                    member.name = file;
                else
                    member.name = file / member.name;
                visitor.visit(member);
            };
            try {
                std::ranges::move(visit_members(input / file, {visitor.wants, visit_file}),
                                  std::back_inserter(damage));
            } catch (const Error& error) {
                damage.push_back(file.string() + " (" + error.what() + ")");
            }
        }
    return damage;
}

}  // namespace pagetune
