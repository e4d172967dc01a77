// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The hooks, and a change to one.
#include "model/snapshot.hpp"
#include "report/format.hpp"

namespace pagetune {

std::string hooks_report(const std::vector<Hook>& hooks, Format format);
std::string hook_change_report(const Hook& before, const Hook& after, bool dry_run, Format format);

}  // namespace pagetune
