// SPDX-License-Identifier: GPL-2.0-only
// The hooks that are kept attached.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "client/state.hpp"
#include "settings/setting.hpp"

namespace pagetune {
namespace {

void parse_attach(const Entry& entry, Profile& profile) {
    for (const auto& item : items_of(entry))
        profile.attach.insert(word_of(item, {hook_names.begin(), hook_names.end()}));
}

void write_attach(const Profile& profile, ProfileText& text) {
    std::vector<std::string> hooks(profile.attach.size());
    std::ranges::transform(profile.attach, hooks.begin(), toml_string);
    text.keys += fmt::format("attach = [{}]\n", fmt::join(hooks, ", "));
}

std::set<std::string> hooks_that_are(const Snapshot& machine, bool Hook::*state) {
    std::set<std::string> names;
    for (const auto& hook : machine.hooks)
        if (hook.*state)
            names.insert(hook.name);
    return names;
}

// A lease only adds hooks, and one that it holds is attached but not kept.
std::vector<Drift> attach_drift(const ProfileUse& use) {
    const bool on_lease = use.lifetime == Lifetime::temporary;
    const auto actual = hooks_that_are(use.machine, on_lease ? &Hook::attached : &Hook::kept);
    auto wanted = use.profile.attach;
    if (on_lease)
        wanted.insert(actual.begin(), actual.end());
    return drift_if_unequal("attach", fmt::to_string(fmt::join(actual, ", ")),
                            fmt::to_string(fmt::join(wanted, ", ")));
}

void attach_hooks(Module& module, const ProfileUse& use, const RequestFlags& flags) {
    for (const auto& hook : use.machine.hooks)
        if (const bool keep = use.profile.attach.contains(hook.name);
            !hook.kept && (keep || use.lifetime == Lifetime::temporary))
            keep_hook(module, hook.name, keep, flags, use.lifetime);
}

// It reads the hooks anew: beside isolated CPUs, leaving a mode leaves its hook kept.
void detach_hooks(Module& module, const ProfileUse& use, const RequestFlags& flags) {
    const auto& profile = use.profile;
    const auto loses_its_user = [&](const Hook& hook) {
        return (hook.name == name_of(PAGETUNE_HOOK_SHIELD) &&
                shield_for(profile, use.machine).cpus.empty()) ||
               (hook.name == name_of(PAGETUNE_HOOK_HUGECLEAR) && profile.hugeclear == "off") ||
               (hook.name == name_of(PAGETUNE_HOOK_PACK) && !profile.switches.contains("pack"));
    };
    for (const auto& hook : read_hooks(module))
        if (!profile.attach.contains(hook.name) &&
            (hook.kept || (hook.attached && loses_its_user(hook))))
            stop_keeping_hook(module, hook.name, profile.pool_zero != false, flags);
}

std::vector<Figure> hook_figures(const Snapshot& machine) {
    std::vector<Figure> figures(machine.hooks.size());
    std::ranges::transform(machine.hooks, figures.begin(), [](const Hook& hook) {
        return Figure{"hook " + hook.name, hook.attached};
    });
    return figures;
}

}  // namespace

Setting attach_setting() {
    return {.keys = {"attach"},
            .parse = parse_attach,
            .write = write_attach,
            .export_to =
                [](const Snapshot& machine, Profile& profile) {
                    profile.attach = hooks_that_are(machine, &Hook::kept);
                },
            .drift = attach_drift,
            .read = [](Module& module, Snapshot& machine) { machine.hooks = read_hooks(module); },
            .apply = attach_hooks,
            .has_lease = true,
            .finish = detach_hooks,
            .figures = hook_figures};
}

}  // namespace pagetune
