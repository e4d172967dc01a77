// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Snapshots of this machine.
#include "client/module.hpp"
#include "system/machine.hpp"

namespace pagetune {

// Pagesets come from the module where it is loaded, which takes no zone lock; else from /proc.
Snapshot read_live(Detail detail);
Snapshot read_live(Module& module, Detail detail, const Host& host = {});

}  // namespace pagetune
