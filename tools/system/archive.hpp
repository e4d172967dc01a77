// SPDX-License-Identifier: GPL-2.0-only
// Files as they are sent: plain, compressed or in archives. Nothing is unpacked to disk.
#pragma once

#include <functional>

#include "system/files.hpp"

namespace pagetune {

struct Member {
    std::string name;         // its path in the archive; the input's own if that is none
    bool in_archive = false;  // or in a folder
    // The next piece of its text, which lasts until the next call. Empty at the end.
    std::function<std::string_view()> next;
};

struct MemberVisitor {
    std::function<bool(const std::string& name)> wants;  // asked only inside an archive
    std::function<void(Member& member)> visit;
};

// "-" is standard input. Returns what could not be read, where the rest could. Refuses an input
// with over 500,000 entries, or that unpacks to over 8 GiB.
std::vector<std::string> visit_members(const Path& input, const MemberVisitor& visitor);

// How messages name an input.
std::string input_name(const Path& input);

}  // namespace pagetune
