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

Snapshot read_live(Detail detail) {
    try {
        Netlink module;
        return read_live(module, detail);
    } catch (const Error& error) {
        if (!is_module_gone(error))
            throw;
        return read_host({}, detail, Zones::required);
    }
}

Snapshot read_live(Module& module, Detail detail, const Host& host) {
    const bool has_pagesets = has_feature(module, "pagesets");
    auto snapshot = read_host(host, detail, has_pagesets ? Zones::optional : Zones::required);
    if (has_pagesets)
        read_pagesets(module, snapshot);
    if (detail == Detail::pagesets)
        return snapshot;
    snapshot.features = read_features(module);
    snapshot.hooks = read_hooks(module);
    if (is_on(snapshot, "guard"))
        snapshot.guard = read_guard(module);
    if (is_on(snapshot, "shield"))
        snapshot.shield = read_shield(module);
    if (is_on(snapshot, "audit") || is_on(snapshot, "noise"))
        snapshot.audits = read_audits(module);
    if (detail == Detail::everything && is_on(snapshot, "pool-zero"))
        read_zeroed(module, snapshot);
    // A rival patch turns the feature off, but the mode stays what it was.
    const auto clearing = read_hugeclear(module);
    if (is_on(snapshot, "hugeclear") || clearing.mode != "off")
        snapshot.hugeclear = clearing;
    return snapshot;
}

}  // namespace pagetune
