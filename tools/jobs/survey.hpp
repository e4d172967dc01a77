// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Asking the module what this machine's memory holds.
#include "jobs/context.hpp"
#include "model/pool.hpp"

namespace pagetune {

// Adds blocks and ranges to a survey that has its machine, or says why there are none.
void add_map(Survey& survey, const Selection& where, const Access& access = {});

// Names the processes that map the ranges' pinned pages. It reads every page table.
void name_pin_holders(std::vector<Range>& ranges);

}  // namespace pagetune
