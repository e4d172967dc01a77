// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Putting one candidate after another in force, for as long as our socket is open.
#include "jobs/context.hpp"
#include "model/trial.hpp"

namespace pagetune {

// Has the module check each, and fills in their previews. The first is the present settings.
void check_candidates(const Context& context, const Snapshot& machine,
                      std::vector<Candidate>& candidates, bool allow_large);

// Touches a setting other than overrides and bypass only if the candidates differ in it.
void put_in_force(const Context& context, const std::vector<Candidate>& candidates,
                  const Candidate& chosen);

// The present values of those that any candidate names.
Tunables tunables_before(const Snapshot& machine, const std::vector<Candidate>& candidates);

}  // namespace pagetune
