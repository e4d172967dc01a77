// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Temporary state: who holds it, and ending it.
#include "client/module.hpp"

namespace pagetune {

// Gives none without privilege, or if the module is too old to tell.
std::vector<Lease> read_leases(Module& module);

// Whether the lease keeps others from changing settings, and so yields to reset --force.
bool guards_settings(const Lease& lease);
void revoke(Module& module, const Lease& lease, bool dry_run);

// Ends this socket's temporary state.
void release(Module& module);

// If a lease is why the module refused, throws an error that names its holder.
void blame_lease_holder(Module& module, const Error& refusal);

}  // namespace pagetune
