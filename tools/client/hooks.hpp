// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// The module's hooks in the kernel's code.
#include "client/module.hpp"

namespace pagetune {

std::vector<Hook> read_hooks(Module& module);
void keep_hook(Module& module, const std::string& name, bool keep, const RequestFlags& flags,
               Lifetime lifetime = Lifetime::lasting);
// With `keep_zeroing`, and unlike keep_hook(), it leaves zeroing on, and so the hook that it uses.
void stop_keeping_hook(Module& module, const std::string& name, bool keep_zeroing,
                       const RequestFlags& flags);
// The hook as keep_hook() would leave it.
Hook preview_hook(Module& module, const std::string& name, bool keep, const RequestFlags& flags);

}  // namespace pagetune
