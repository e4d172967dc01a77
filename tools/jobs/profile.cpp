// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/profile.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "client/pagesets.hpp"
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
    Snapshot wanted;  // the pagesets as the profile would leave them
    Host host;

    [[nodiscard]] ProfileUse use() const {
        return {profile, machine, Lifetime::lasting, &wanted, host};
    }
};

Plan plan_for(const Context& context, const Profile& profile, const Snapshot& machine) {
    Plan plan{profile, machine, machine, context.host};
    // A kernel without overrides can still take a profile that has none.
    if (const auto change = change_for(profile, machine);
        machine.from_module || !change.rules.empty() || change.bypass_cpus)
        preview_change(context.module, change, context.flags, plan.wanted);
    return plan;
}

void make_steps(const Context& context, const Plan& plan, const Checkpoint& checkpoint) {
    for (const auto& setting : settings()) {
        checkpoint();
        if (setting.apply && !setting.drift(plan.use()).empty())
            setting.apply(context.module, plan.use(), context.flags);
    }
    for (const auto& setting : settings())
        if (setting.finish) {
            checkpoint();
            setting.finish(context.module, plan.use(), context.flags);
        }
}

Profile state_before(const Plan& plan) {
    return pagetune::state_before(plan.profile, plan.machine);
}

void undo(const Context& context, const Plan& plan, const Error& cause) {
    try {
        const auto now = read_machine(context, Detail::counters);
        make_steps(context, plan_for(context, state_before(plan), now), [] {});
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
        return find_drift(plan.use());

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
    return find_drift(plan.use());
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
    return find_drift(plan.use());
}

std::vector<Drift> reset_all(const Context& context) {
    const auto lock = lock_unless_dry(context);
    const auto plan =
        checked_plan(context, stock_profile(), read_machine(context, Detail::counters), false);
    if (lock)
        carry_out(context, plan, *lock);
    return find_drift(plan.use());
}

}  // namespace pagetune
