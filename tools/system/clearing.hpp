// SPDX-License-Identifier: GPL-2.0-only
// The module's operations on huge page clearing.
#pragma once

#include "model/settings.hpp"
#include "system/netlink.hpp"

namespace pagetune {

Hugeclear read_hugeclear(Netlink& module);
void set_clear_mode(Netlink& module, std::string_view mode, Consent consent);

// With none, the default plans return.
void set_auto_plans(Netlink& module, const std::optional<AutoPlans>& plans, Consent consent);

std::vector<ClearTiming> time_plans(Netlink& module, const std::vector<ClearTiming>& plans,
                                    std::uint32_t buffer_size, Consent consent);

}  // namespace pagetune
