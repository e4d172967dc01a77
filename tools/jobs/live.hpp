// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// Snapshots of this machine.
#include <functional>
#include <memory>

#include "client/module.hpp"
#include "system/machine.hpp"

namespace pagetune {

// It throws if the module is not loaded.
std::shared_ptr<Module> connect_to_module();

// For the jobs that do without the module where they must.
struct Access {
    Host host;
    std::function<std::shared_ptr<Module>()> connect = connect_to_module;
};

// Pagesets come from the module where it is loaded, which takes no zone lock; else from /proc.
Snapshot read_live(Detail detail, const Access& access = {});
Snapshot read_live(Module& connection, Detail detail, const Host& host = {});

}  // namespace pagetune
