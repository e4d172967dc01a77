// SPDX-License-Identifier: GPL-2.0-only
#include "system/cgroup_pressure.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "parse/proc_tables.hpp"

namespace pagetune {
namespace {

// memory.events would count the children's hits too.
CgroupPressure read_pressure(const Path& folder, const std::string& path) {
    const auto psi = parse_psi(read_value(folder / "memory.pressure").value_or(""));
    CgroupPressure pressure{path, find_counter(psi, "some")};
    if (pressure.waited_us == 0U)
        return pressure;
    const auto events = read_value(folder / "memory.events.local").value_or("");
    for (const auto line : split(events, '\n'))
        if (const auto event = to_counter(line); event && event->first == "max")
            pressure.limit_hits = event->second;
        else if (event && event->first == "high")
            pressure.high_hits = event->second;
    return pressure;
}

}  // namespace

std::optional<CgroupPressures> read_cgroup_pressures(const Path& sys,
                                                     const CgroupPressures& earlier) {
    const bool is_hybrid = path_exists(sys / "fs/cgroup/unified/cgroup.controllers");
    const auto root = sys / (is_hybrid ? "fs/cgroup/unified" : "fs/cgroup");
    if (!path_exists(root / "cgroup.controllers"))
        return std::nullopt;
    CgroupPressures pressures;
    for (auto folders = Tree().subfolders(root); !folders.empty();) {
        const Path folder = std::move(folders.back());
        folders.pop_back();
        const auto path = printable(folder.string().substr(root.string().size()));
        const auto waited = (pressures[path] = read_pressure(folder, path)).waited_us;
        const auto then = earlier.find(path);
        if (waited && then != earlier.end() && then->second.waited_us == waited)
            // '0' is the character after the slash.
            pressures.insert(earlier.lower_bound(path + '/'), earlier.lower_bound(path + '0'));
        else if (waited != 0U)
            std::ranges::move(Tree().subfolders(folder), std::back_inserter(folders));
    }
    return pressures;
}

}  // namespace pagetune
