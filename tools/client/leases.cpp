// SPDX-License-Identifier: GPL-2.0-only
#include "client/leases.hpp"

#include <fmt/format.h>
#include <linux/pagetune.h>

#include "system/process_table.hpp"

namespace pagetune {

std::vector<Lease> read_leases(Module& module) {
    std::vector<Lease> leases;
    try {
        for (const auto& lease :
             module.call(Request(PAGETUNE_CMD_LEASE_GET)).nests(PAGETUNE_A_LEASE))
            leases.push_back({lease.text(PAGETUNE_A_LEASE_NAME),
                              lease.text(PAGETUNE_A_LEASE_REFUSAL),
                              static_cast<int>(lease.u32(PAGETUNE_A_LEASE_PID))});
    } catch (const Error& error) {
        if (error.code != EPERM && error.code != EOPNOTSUPP)
            throw;
    }
    return leases;
}

bool guards_settings(const Lease& lease) {
    return lease.name != "stat" && lease.name != "compact" && lease.name != "noise";
}

void revoke(Module& module, const Lease& lease, bool dry_run) {
    module.call(request_with(PAGETUNE_CMD_LEASE_REVOKE, {.dry_run = dry_run})
                    .text(PAGETUNE_A_NAME, lease.name));
}

void release(Module& module) {
    module.call(Request(PAGETUNE_CMD_RELEASE));
}

void blame_lease_holder(Module& module, const Error& refusal) {
    if (refusal.code != EBUSY)
        return;
    for (const auto& lease : read_leases(module))
        if (lease.refusal == refusal.what())
            throw Error(Exit::failed,
                        fmt::format("{}, held by {}", lease.refusal, describe_process(lease.pid)),
                        guards_settings(lease) ? "Wait for it, or run pagetune reset --take-over."
                                               : "Wait for it, or end it.",
                        EBUSY);
}

}  // namespace pagetune
