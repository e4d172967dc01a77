// SPDX-License-Identifier: GPL-2.0-only
#include "client/hooks.hpp"

#include <linux/pagetune.h>

namespace pagetune {
namespace {

Hook to_hook(const Attributes& hook) {
    return {hook.text(PAGETUNE_A_HOOK_NAME), hook.has(PAGETUNE_A_HOOK_ATTACHED),
            hook.has(PAGETUNE_A_HOOK_KEPT)};
}

}  // namespace

std::vector<Hook> read_hooks(Module& module) {
    std::vector<Hook> hooks;
    for (const auto& hook :
         module.call(Request(PAGETUNE_CMD_STATE_GET)).nests(PAGETUNE_A_STATE_HOOK))
        hooks.push_back(to_hook(hook));
    return hooks;
}

void keep_hook(Module& module, const std::string& name, bool keep, const RequestFlags& flags,
               Lifetime lifetime) {
    module.call(request_with(PAGETUNE_CMD_HOOK_SET, flags, lifetime)
                    .text(PAGETUNE_A_NAME, name)
                    .flag(PAGETUNE_A_KEEP, keep));
}

void stop_keeping_hook(Module& module, const std::string& name, bool keep_zeroing,
                       const RequestFlags& flags) {
    module.call(request_with(PAGETUNE_CMD_HOOK_SET, flags)
                    .text(PAGETUNE_A_NAME, name)
                    .flag(PAGETUNE_A_KEEP_ZEROING, keep_zeroing));
}

Hook preview_hook(Module& module, const std::string& name, bool keep, const RequestFlags& flags) {
    const auto reply = module.call(request_with(PAGETUNE_CMD_HOOK_PREVIEW, flags)
                                       .text(PAGETUNE_A_NAME, name)
                                       .flag(PAGETUNE_A_KEEP, keep));
    return to_hook(Attributes(reply.bytes(PAGETUNE_A_HOOK)));
}

}  // namespace pagetune
