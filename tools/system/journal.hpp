// SPDX-License-Identifier: GPL-2.0-only
// systemd's binary journals.
#pragma once

#include "system/bytes.hpp"

namespace pagetune {

bool is_journal(std::string_view start);

// Passes on the kernel's messages of every boot, one to a line, as syslog would have them.
// Returns why not all could be read, or "".
std::string read_journal(Bytes& bytes, const std::function<void(std::string_view line)>& take);

}  // namespace pagetune
