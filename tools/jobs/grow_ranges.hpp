// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Growing a pool of gigantic pages, with the module's survey of the ranges.
#include "jobs/growth.hpp"

namespace pagetune {

void grow_by_ranges(Growth& growth);

// Puts the node's free memory and its ranges into the survey.
void look_at_ranges(Growth& growth);
// From the last look.
void name_blockers(Growth& growth);

}  // namespace pagetune
