// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Profiles as TOML.
#include "model/profile.hpp"

namespace pagetune {

// Errors name the file, the line and, for a misspelt word, the nearest valid one.
Profile parse_profile(std::string_view file, std::string_view text);
std::string write_profile(const Profile& profile);

}  // namespace pagetune
