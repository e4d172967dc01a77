// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Changing the pagesets, with the state before and after.
#include "jobs/context.hpp"

namespace pagetune {

Outcome change_settings(const Context& context, const Snapshot& before, const Change& change);

// With force, it first takes over from whoever holds temporary settings or the profiles' lock.
Outcome reset_overrides(const Context& context, const Snapshot& before, const Selection& where);

// Takes over as that does, and leaves the lasting overrides.
Outcome take_over_only(const Context& context, const Snapshot& before);

// Only the kernel knows its result, so a dry run estimates it.
Outcome recalculate(const Context& context);

Outcome drain_lists(const Context& context, const Snapshot& machine, const Selection& target);

}  // namespace pagetune
