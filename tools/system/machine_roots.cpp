// SPDX-License-Identifier: GPL-2.0-only
#include "system/machine_roots.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "system/bundle.hpp"

namespace pagetune {
namespace {

bool is_within(const Path& path, const Path& folder) {
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
           folder.end();
}

// A folder such as logs/ or Logs.zip names no machine. Any other beside the machine's may, and so
// may one inside it, except that the journal names its own by the machine's id.
Path above_log_folders(Path folder) {
    if (folder.parent_path().filename() == "journal")
        folder = folder.parent_path();
    for (;; folder = folder.parent_path()) {
        const auto name = lower_case(folder.filename().string());
        const auto word = name.substr(0, name.find('.'));
        if (word != "log" && word != "logs" && word != "journal")
            return folder;
    }
}

}  // namespace

bool is_log_of(const std::string& name, const Path& chosen, const std::set<Path>& machines) {
    const auto root = root_of(name);
    for (auto folder = root;; folder = folder.parent_path()) {
        if (machines.contains(folder))
            return folder == chosen;
        if (!folder.has_relative_path())
            break;
    }
    return machines.empty() || (machines.size() == 1 && is_within(chosen, above_log_folders(root)));
}

}  // namespace pagetune
