// SPDX-License-Identifier: GPL-2.0-only
#include "client/guard.hpp"

namespace pagetune {

Guard read_guard(Module& module) {
    const auto reply = module.call(Request(PAGETUNE_CMD_GUARD_GET));
    return {reply.has(PAGETUNE_A_GUARD_ENABLED), reply.u64(PAGETUNE_A_GUARD_DRAINS),
            reply.u64(PAGETUNE_A_GUARD_RETURNED_PAGES), reply.u64(PAGETUNE_A_GUARD_KILLS_AVERTED)};
}

void set_guard(Module& module, bool enabled, const RequestFlags& flags, Lifetime lifetime) {
    module.call(request_with(PAGETUNE_CMD_GUARD_SET, {.dry_run = flags.dry_run}, lifetime)
                    .u32(PAGETUNE_A_ENABLED, enabled ? 1 : 0));
}

}  // namespace pagetune
