// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/profile.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "client/clearing.hpp"
#include "client/guard.hpp"
#include "client/hooks.hpp"
#include "client/numa.hpp"
#include "client/pagesets.hpp"
#include "client/pool.hpp"
#include "client/shield.hpp"
#include "jobs/resize.hpp"
#include "jobs/saved_states.hpp"
#include "jobs/zero.hpp"
#include "report/pool.hpp"
#include "system/lock_file.hpp"

namespace pagetune {
namespace {

// The boot waits for a profile, and a TiB takes longer than its unit allows.
constexpr std::chrono::seconds time_for_zeroing{10};

using Checkpoint = std::function<void()>;

struct Plan {
    Profile profile;
    Snapshot machine;
    Change change;
    std::vector<Drift> drift;
};

Plan plan_for(const Context& context, const Profile& profile, const Snapshot& machine) {
    Plan plan{profile, machine, change_for(profile, machine)};
    auto wanted = machine;
    // A kernel without overrides can still take a profile that has none.
    if (machine.from_module || !plan.change.rules.empty() || plan.change.bypass_cpus)
        preview_change(context.module, plan.change, context.flags, wanted);
    plan.drift = find_drift(profile, machine, wanted);
    return plan;
}

// What can fail for reasons of its own goes first; what cannot be undone goes last.
void make_steps(const Context& context, const Plan& plan, const Checkpoint& checkpoint) {
    const auto& [module, flags, host, run] = context;
    const auto& profile = plan.profile;
    const auto is_due = [&](std::string_view setting) {
        checkpoint();
        return std::ranges::find(plan.drift, setting, &Drift::setting) != plan.drift.end();
    };
    for (const auto& hook : plan.machine.hooks)
        if (is_due("attach") && !hook.kept && profile.attach.contains(hook.name))
            keep_hook(module, hook.name, true, flags);
    if (is_due("pool_zero") && profile.pool_zero == true)
        set_zeroing(module, true, flags);
    if (is_due("calibration"))
        set_auto_plans(module, profile.calibration, flags);
    if (is_due("hugeclear"))
        set_clear_mode(module, profile.hugeclear, flags);
    const auto shield = shield_for(profile, plan.machine);
    if (is_due("shield") || is_due("give_way"))
        set_shield(module, shield, flags);
    if (is_due("guard"))
        set_guard(module, profile.guard, flags);
    if (is_due("override") || is_due("bypass"))
        apply_change(module, plan.change, flags);
    // Leaving a mode can leave its hook kept.
    for (const auto& hook : read_hooks(module))
        if (!profile.attach.contains(hook.name) &&
            (hook.kept || (hook.name == "shield" && hook.attached && shield.cpus.empty()) ||
             (hook.name == "hugeclear" && hook.attached && profile.hugeclear == "off")))
            stop_keeping_hook(module, hook.name, profile.pool_zero != false, flags);
    if (is_due("pool_zero") && profile.pool_zero == false)
        set_zeroing(module, false, flags);
    if (is_due("numa_stat") && profile.numa_stat)
        set_numa_stat(module, *profile.numa_stat, flags);
}

// Zeroing is given back only by a profile that names it.
Profile settings_before(const Plan& plan) {
    auto state = profile_of(plan.machine);
    state.pool_zero =
        plan.profile.pool_zero ? std::optional(state.pool_zero.value_or(false)) : std::nullopt;
    return state;
}

void undo(const Context& context, const Plan& plan, const Error& cause) {
    try {
        const auto now = read_machine(context, Detail::counters);
        make_steps(context, plan_for(context, settings_before(plan), now), [] {});
    } catch (const Error& second) {
        throw Error(Exit::failed,
                    fmt::format("{}; and undoing failed too: {}", cause.what(), second.what()),
                    "Run pagetune profile export to see the present state.");
    }
}

void carry_out(const Context& context, const Plan& plan, const LockFile& lock) {
    try {
        make_steps(context, plan, [&] {
            if (lock.was_broken())
                throw Error(Exit::failed, "another administrator has taken over",
                            "Run pagetune profile export to see the present state.");
            if (interrupted())
                throw Error(Exit::failed, "stopped by a signal", "The earlier settings are back.");
        });
    } catch (const Error& error) {
        // After a takeover the machine is no longer ours to change.
        if (!lock.was_broken())
            undo(context, plan, error);
        throw;
    }
}

// It must be taken before the machine is read.
std::unique_ptr<LockFile> lock_unless_dry(const Context& context) {
    if (context.flags.dry_run)
        return nullptr;
    catch_interrupts();
    return std::make_unique<LockFile>(states_lock(context.host));
}

Plan checked_plan(const Context& context, const Profile& profile, const Snapshot& machine,
                  bool allow_large_pools) {
    auto plan = plan_for(context, profile, machine);
    make_steps(as_dry_run(context), plan, [] {});
    check_may_resize(context, machine, pool_targets(profile, machine), allow_large_pools);
    return plan;
}

Profile state_before(const Plan& plan) {
    auto state = settings_before(plan);
    for (const auto& target : pool_targets(plan.profile, plan.machine))
        state.pools.push_back({IdList{target.node}, target.size, target.actual});
    return state;
}

// Nothing is undone for a pool that falls short: pages that were given up may not be had again.
std::vector<std::string> settle_pools(const Context& context, const Plan& plan) {
    std::vector<std::string> shortfalls;
    for (const auto& done :
         resize_pools(context, plan.machine, pool_targets(plan.profile, plan.machine)))
        if (done.after != done.wanted)
            shortfalls.push_back(fmt::format("node {} has {} of {} pages of {}{}", done.node,
                                             done.after, done.wanted, format_size(done.size),
                                             interrupted() ? "" : ", since " + why_short(done)));
    return shortfalls;
}

void report_shortfalls(const std::vector<std::string>& shortfalls) {
    if (shortfalls.empty())
        return;
    const auto cause = fmt::format("{}; all else is applied", fmt::join(shortfalls, "; "));
    if (interrupted())
        throw Error(Exit::failed, "stopped by a signal: " + cause,
                    "Run the command again to finish the pools.");
    throw Error(Exit::failed, cause, "Run pagetune frag to see what is in the way.");
}

}  // namespace

std::vector<Drift> apply_profile(const Context& context, const Profile& profile, const Path& file) {
    const auto lock = lock_unless_dry(context);
    const auto plan = checked_plan(context, profile, read_machine(context, Detail::counters),
                                   profile.allow_large);
    if (!lock)
        return plan.drift;

    // Applying the same file again must not lose the way back.
    const auto state = saved_state_file(context.host, file);
    const bool is_first = !path_exists(state);
    if (is_first)
        push_state(context.host, state, state_before(plan));
    try {
        carry_out(context, plan, *lock);
    } catch (const Error&) {
        if (is_first && !lock->was_broken())
            remove(state);
        throw;
    }
    return_to_state(context.host, state, state_before(plan));
    const auto shortfalls = settle_pools(context, plan);
    if (profile.pool_zero == true)
        zero_pools(context, plan.machine, select_pools(plan.machine, {}, {}),
                   {.deadline = Clock::now() + time_for_zeroing});
    report_shortfalls(shortfalls);
    return plan.drift;
}

std::vector<Drift> revert_profile(const Context& context, const std::optional<Path>& file,
                                  bool keep_hooks) {
    const auto lock = lock_unless_dry(context);
    const auto state = file ? saved_state_file(context.host, *file)
                            : latest_saved_state(context.host).value_or("");
    if (!path_exists(state))
        throw Error(Exit::failed, "there is nothing to revert",
                    "Give the FILE that profile apply was given since the last boot.");
    const auto machine = read_machine(context, Detail::counters);
    auto profile = read_state(context.host, state);
    if (keep_hooks) {
        profile.pools.clear();
        profile.pool_zero.reset();
    }
    for (const auto& hook : machine.hooks)
        if (hook.attached && keep_hooks)
            profile.attach.insert(hook.name);

    // The margin must not bar the way back.
    const auto plan = checked_plan(context, profile, machine, true);
    if (lock) {
        carry_out(context, plan, *lock);
        return_to_state(context.host, state);
        const auto shortfalls = settle_pools(context, plan);
        // After a signal, a second revert finishes the pools.
        if (shortfalls.empty() || !interrupted())
            remove(state);
        report_shortfalls(shortfalls);
    }
    return plan.drift;
}

}  // namespace pagetune
