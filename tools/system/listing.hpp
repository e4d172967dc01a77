// SPDX-License-Identifier: GPL-2.0-only
// What a folder or an archive has beside the content of its files. Names are paths inside it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace pagetune {

// A file that could not be opened.
struct Skipped {
    std::string name;
    std::string reason;  // follows the name in a message
};

struct Listing {
    bool is_bundle = false;  // a folder or an archive, and not one file
    std::set<std::string> names;
    std::map<std::string, std::string> links;  // symbolic and hard, each to its target
    std::vector<Skipped> skipped;
    std::vector<std::string> damage;  // whole messages
};

// `target` is as the link has it: absolute, or relative to the link's own folder.
void add_symbolic_link(Listing& listing, const std::string& name, const std::string& target);

// The file or folder that a link leads to. Nothing if that is not in the listing.
std::optional<std::string> follow_link(const Listing& listing, const std::string& name);

}  // namespace pagetune
