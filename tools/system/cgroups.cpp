// SPDX-License-Identifier: GPL-2.0-only
#include "system/cgroups.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "base/text.hpp"

namespace pagetune {
namespace {

constexpr std::size_t max_cgroups = 100;

}  // namespace

Cgroups read_cgroups(const Path& sys) {
    const bool is_first_version = path_exists(sys / "fs/cgroup/memory/memory.usage_in_bytes");
    const auto root = (sys / (is_first_version ? "fs/cgroup/memory" : "fs/cgroup")).string();
    const auto* file = is_first_version ? "memory.usage_in_bytes" : "memory.current";
    Cgroups cgroups;
    std::map<std::string, std::uint64_t> own;
    for (std::vector<Path> folders = {root}; !folders.empty();) {
        const Path folder = std::move(folders.back());
        folders.pop_back();
        const auto path = printable(folder.string().substr(root.size()));
        // Below a cgroup without the controller, none has it.
        const auto bytes = to_number(read_value(folder / file).value_or(""));
        struct stat status {};
        if ((!bytes && !path.empty()) || stat(folder.c_str(), &status) != 0)
            continue;
        cgroups.paths[status.st_ino] = path;
        // A folder has two links, and one for each folder in it.
        if (status.st_nlink != 2)
            std::ranges::move(Tree().subfolders(folder), std::back_inserter(folders));
        if (path.empty())
            continue;
        own[path] = bytes.value_or(0) / 1024;
        auto& parent = own[path.substr(0, path.rfind('/'))];
        parent = less_by(parent, own[path]);
    }
    for (const auto& [path, kib] : own)
        if (kib > 0)
            cgroups.largest.push_back({path, kib});
    std::ranges::stable_sort(cgroups.largest, std::greater(), &CgroupUse::kib);
    cgroups.largest.resize(std::min(cgroups.largest.size(), max_cgroups));
    return cgroups;
}

std::string memory_cgroup_in(std::string_view text) {
    auto path = text_after(text, ":memory:").value_or(text_after(text, "0::").value_or(""));
    path = path.substr(0, path.find('\n'));
    return path == "/" ? "" : printable(path);
}

}  // namespace pagetune
