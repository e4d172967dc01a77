// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/pagesets.hpp"

#include "client/leases.hpp"
#include "client/pagesets.hpp"
#include "jobs/saved_states.hpp"
#include "model/formula.hpp"
#include "system/lock_file.hpp"
#include "system/process_table.hpp"

namespace pagetune {
namespace {

Snapshot emptied(Snapshot snapshot) {
    for (auto& zone : snapshot.zones)
        for (auto& pageset : zone.cpus)
            pageset.count = 0;
    return snapshot;
}

// Returns the holders.
std::set<std::string> take_over(const Context& context) {
    std::set<std::string> holders;
    for (const auto& lease : read_leases(context.module))
        if (guards_settings(lease)) {
            holders.insert(describe_process(lease.pid));
            revoke(context.module, lease, context.flags.dry_run);
        }
    if (const auto pid = lock_holder(states_lock(context.host))) {
        holders.insert(describe_process(*pid));
        if (!context.flags.dry_run)
            break_lock(states_lock(context.host));
    }
    return holders;
}

bool is_blocked(const Context& context, const Change& change) {
    try {
        apply_change(context.module, change, as_dry_run(context.flags));
        return false;
    } catch (const Error& error) {
        if (error.code != EBUSY)
            throw;
        return true;
    }
}

}  // namespace

Outcome change_settings(const Context& context, const Snapshot& before, const Change& change) {
    const auto& [module, flags, host, run] = context;
    Outcome outcome{before, before, flags.dry_run, apply_change(module, change, flags)};
    if (flags.dry_run)
        preview_change(module, change, flags, outcome.after);
    else
        read_pagesets(module, outcome.after);
    return outcome;
}

Outcome reset_overrides(const Context& context, const Snapshot& before, const Selection& where) {
    const Change change{.rules = {{.where = where, .reset = true}}};
    if (!context.flags.force)
        return change_settings(context, before, change);

    // A bad selection must cost nobody a trial, and the module sees the lease first.
    const bool blocked = is_blocked(context, change);
    if (blocked)
        select(before, {where.nodes, where.zones, {}, where.local});
    if (blocked && !(where.cpus.value_or(IdList()) - possible_cpus(before)).empty())
        check_names(before, where);
    const auto holders = take_over(context);
    auto outcome = blocked && context.flags.dry_run && !holders.empty()
                       ? Outcome{before, before, true}
                       : change_settings(context, before, change);
    outcome.taken_over.assign(holders.begin(), holders.end());
    return outcome;
}

Outcome take_over_only(const Context& context, const Snapshot& before) {
    Outcome outcome{before, before, context.flags.dry_run};
    const auto holders = take_over(context);
    outcome.taken_over.assign(holders.begin(), holders.end());
    if (!outcome.dry_run)
        read_pagesets(context.module, outcome.after);
    return outcome;
}

Outcome recalculate(const Context& context) {
    const bool dry_run = context.flags.dry_run;
    const auto before = read_machine(context, dry_run ? Detail::counters : Detail::pagesets);
    recalc(context.module, context.flags);
    return {before, dry_run ? after_recalc(before) : read_machine(context, Detail::pagesets),
            dry_run};
}

Outcome drain_lists(const Context& context, const Snapshot& machine, const Selection& target) {
    Outcome outcome{.before = filter(machine, target),
                    .dry_run = context.flags.dry_run,
                    .freed_pages = drain(context.module, target, context.flags)};
    outcome.after = outcome.dry_run ? emptied(outcome.before)
                                    : filter(read_machine(context, Detail::pagesets), target);
    return outcome;
}

}  // namespace pagetune
