// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Whether a machine is as its profile says, for the metrics.
#include "model/profile.hpp"
#include "system/files.hpp"

namespace pagetune {

// That of pagetune.service, if the unit is enabled.
std::optional<Path> profile_at_boot(const Path& etc = "/etc");

// A profile that cannot be read or checked gives no count, and a remark.
ProfileHealth check_health(const Path& file, const Snapshot& machine);

}  // namespace pagetune
