// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// A command that turns one setting on or off, or with neither word shows it.
#include <functional>

#include "cli/options.hpp"

namespace pagetune {

// `add` may extend what is shown.
Exit run_switch(const Arguments& arguments, const char* key,
                const std::function<void(Snapshot&, Report&)>& add = nullptr);

}  // namespace pagetune
