// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// What the module can do on this kernel.
#include "client/module.hpp"

namespace pagetune {

std::vector<Feature> read_features(Module& module);
bool has_feature(Module& module, std::string_view name);

}  // namespace pagetune
