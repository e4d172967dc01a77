// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The module's announcements.
#include "client/module.hpp"

namespace pagetune {

Event to_event(const Attributes& message);

}  // namespace pagetune
