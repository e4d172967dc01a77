// SPDX-License-Identifier: GPL-2.0-only
// Recording what is sent to CPUs.
#pragma once

#include "client/module.hpp"
#include "model/noise.hpp"

namespace pagetune {

void start_watching(Module& module, const IdList& cpus, const RequestFlags& flags);

struct Ledger {
    std::vector<Sent> sent;
    std::vector<Sent> waiting;
};

Ledger read_ledger(Module& module);

}  // namespace pagetune
