// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/stat.hpp"

#include <algorithm>

#include "client/measurement.hpp"
#include "client/state.hpp"
#include "jobs/context.hpp"
#include "jobs/stalls.hpp"
#include "settings/table.hpp"

namespace pagetune {
namespace {

Observed nothing_observed(const std::string& reason) {
    return {.why_no_locks = reason, .why_no_compaction = reason};
}

// Returns why it could not.
std::optional<std::string> start_hook(const Access& access, std::shared_ptr<Module>& module,
                                      bool force) {
    try {
        module = access.connect();
        return try_to_measure(*module, prepare(*module, {.force = force}, access.host).flags);
    } catch (const Error& error) {
        if (error.code != EPERM && !is_module_gone(error))
            throw;
        return error.what();
    }
}

// Returns false if the module was unloaded meanwhile, and its counts with it.
bool add_observed(Module& module, bool hooked, Activity& activity) {
    try {
        if (hooked)
            activity.observed = read_measurement(module);
        else
            read_features(module);
        return true;
    } catch (const Error& error) {
        if (!is_module_gone(error))
            throw;
        activity.observed = nothing_observed("the module was unloaded meanwhile");
        return false;
    }
}

}  // namespace

Measured measure_activity(const StatOptions& options, const Access& access) {
    std::shared_ptr<Module> module;
    const auto obstacle = start_hook(access, module, options.force);
    const auto before = read_live(Detail::counters, access);

    catch_interrupts();
    StallWatch watch;
    watch_stalls(watch, access);
    const auto vmstat = read_vmstat(access.host);
    const auto start = Clock::now();
    Finished finished;
    if (options.program)
        finished = run_program(*options.program);
    else
        sleep_until(start + options.interval);

    Activity activity{.seconds = seconds_since(start),
                      .cpus = online_cpus(before).size(),
                      .vmstat = growth(vmstat, read_vmstat(access.host)),
                      .observed = nothing_observed(obstacle.value_or("")),
                      .zones = before.zones,
                      .isolated_cpus = before.topology.isolated,
                      .sysctls = before.sysctls,
                      .suffering = watch_stalls(watch, access)};
    const bool has_counts = !module || add_observed(*module, !obstacle, activity);
    const auto after = read_live(Detail::counters, access);
    activity.zones_after = after.zones;
    activity.page_size = after.page_size;
    activity.psi = growth(before.psi, after.psi);
    if (has_counts)
        activity.counted = counted_between(before, after);
    return {activity, finished.failure};
}

Activity saved_activity(const Evidence& evidence) {
    const auto& saved = evidence.snapshot;
    Activity activity{.vmstat = saved.vmstat,
                      .observed = nothing_observed("these are saved files"),
                      .counted = counted_between({}, saved),
                      .zones_after = saved.zones,
                      .page_size = saved.page_size,
                      .psi = saved.psi};
    if (const auto& series = evidence.series;
        series && series->seconds && has_whole_vmstat(series->first)) {
        activity.seconds = series->seconds;
        activity.cpus = online_cpus(saved).size();
        activity.vmstat = growth(series->first.vmstat, saved.vmstat);
        activity.zones = series->first.zones;
        activity.psi = growth(series->first.psi, saved.psi);
        // These are totals, of which there is no earlier sample.
        activity.counted = {};
    }
    return activity;
}

bool has_whole_vmstat(const Snapshot& saved) {
    const auto has = [&](const char* name) { return saved.vmstat.contains(name); };
    return has("nr_free_pages") && has("pgfree") && has("pgalloc_normal") &&
           (has("pgfault") ||
            std::ranges::all_of(
                std::array{"compact_stall", "compact_success", "compact_fail",
                           "compact_migrate_scanned", "compact_free_scanned", "pgmigrate_success"},
                has));
}

}  // namespace pagetune
