// SPDX-License-Identifier: GPL-2.0-only
#include "client/live.hpp"

#include "client/clearing.hpp"
#include "client/features.hpp"
#include "client/guard.hpp"
#include "client/hooks.hpp"
#include "client/netlink.hpp"
#include "client/pagesets.hpp"
#include "client/pool.hpp"
#include "client/shield.hpp"

namespace pagetune {
namespace {

// The module cannot look if memory has been going offline since before it was loaded. It has no
// overrides then, so /proc tells as much.
bool module_can_look(const std::function<void()>& look) {
    try {
        look();
        return true;
    } catch (const Error& error) {
        if (error.code != EBUSY)
            throw;
        return false;
    }
}

}  // namespace

std::shared_ptr<Module> connect_to_module() {
    return std::make_shared<Netlink>();
}

Snapshot read_live(Detail detail, const Access& access) {
    try {
        return read_live(*access.connect(), detail, access.host);
    } catch (const Error& error) {
        if (!is_module_gone(error))
            throw;
        return read_host(access.host, detail, Zones::required);
    }
}

Snapshot read_live(Module& module, Detail detail, const Host& host) {
    const bool has_pagesets = has_feature(module, "pagesets");
    auto snapshot = read_host(host, detail, has_pagesets ? Zones::optional : Zones::required);
    if (has_pagesets && !module_can_look([&] { read_pagesets(module, snapshot); }))
        snapshot = read_host(host, detail, Zones::required);
    if (detail == Detail::pagesets)
        return snapshot;
    snapshot.features = read_features(module);
    snapshot.hooks = read_hooks(module);
    if (is_on(snapshot, "guard"))
        snapshot.guard = read_guard(module);
    if (is_on(snapshot, "shield"))
        snapshot.shield = read_shield(module);
    if (is_on(snapshot, "audit") || is_on(snapshot, "noise"))
        module_can_look([&] { snapshot.audits = read_audits(module); });
    if (detail == Detail::everything && is_on(snapshot, "pool-zero"))
        read_zeroed(module, snapshot);
    // A rival patch turns the feature off, but the mode stays what it was.
    const auto clearing = read_hugeclear(module);
    if (is_on(snapshot, "hugeclear") || clearing.mode != "off")
        snapshot.hugeclear = clearing;
    return snapshot;
}

}  // namespace pagetune
