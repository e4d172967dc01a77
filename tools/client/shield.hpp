// SPDX-License-Identifier: GPL-2.0-only
// The shield, and what CPUs have pending.
#pragma once

#include "client/module.hpp"

namespace pagetune {

Shield read_shield(Module& module);
void set_shield(Module& module, const Shield& shield, const RequestFlags& flags);

// By default of the isolated CPUs. Where a drain is queued, it takes a moment to see if it is
// stuck.
std::vector<CpuAudit> read_audits(Module& module, const std::optional<IdList>& cpus = {});

}  // namespace pagetune
