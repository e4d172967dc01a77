// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/live.hpp"

#include <fmt/format.h>

#include "client/netlink.hpp"
#include "client/pagesets.hpp"
#include "client/pool.hpp"
#include "client/shield.hpp"
#include "client/state.hpp"
#include "settings/table.hpp"
#include "system/output.hpp"

namespace pagetune {
namespace {

// Several settings are parts of one reply, the module's state. This asks for it once.
class OneState : public Module {
public:
    explicit OneState(Module& module) : module_(&module) {}

    Attributes call(const Request& request) override {
        if (request.command() != PAGETUNE_CMD_STATE_GET)
            return module_->call(request);
        if (!state_)
            state_ = module_->call(request);
        return *state_;
    }
    std::vector<Attributes> dump(const Request& request) override { return module_->dump(request); }

private:
    Module* module_;
    std::optional<Attributes> state_;
};

}  // namespace

std::shared_ptr<Module> connect_to_module() {
    return std::make_shared<Netlink>();
}

Snapshot read_live(Detail detail, const Access& access) {
    static bool told = false;
    try {
        return read_live(*access.connect(), detail, access.host);
    } catch (const Error& error) {
        if (!is_module_gone(error))
            throw;
        if (error.code == ENOEXEC && !std::exchange(told, true))
            remark(fmt::format("Reading /proc alone: {}.\n{}\n", printable(error.what()),
                               error.remedy));
        return read_host(access.host, detail, Zones::required);
    }
}

// The module refuses to look if memory has been going offline since before it was loaded. It has
// no overrides then, so /proc tells as much.
Snapshot read_live(Module& connection, Detail detail, const Host& host) {
    OneState module(connection);
    const Snapshot known{.features = read_features(module)};
    const bool has_pagesets = is_on(known, "pagesets");
    auto snapshot = read_host(host, detail, has_pagesets ? Zones::optional : Zones::required);
    if (has_pagesets && !unless_busy([&] { read_pagesets(module, snapshot); }))
        snapshot = read_host(host, detail, Zones::required);
    snapshot.features = known.features;
    for (const auto& setting : settings())
        if (setting.read)
            setting.read(module, snapshot);

    if (detail != Detail::pagesets && (is_on(snapshot, "audit") || is_on(snapshot, "noise")))
        unless_busy([&] { snapshot.audits = read_audits(module); });
    if (detail == Detail::everything && is_on(snapshot, "pool-zero"))
        read_zeroed(module, snapshot);
    return snapshot;
}

}  // namespace pagetune
