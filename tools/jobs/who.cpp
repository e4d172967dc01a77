// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/who.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "client/census.hpp"
#include "model/system_account.hpp"
#include "system/cgroups.hpp"
#include "system/memory_facts.hpp"
#include "system/terminal.hpp"

namespace pagetune {
namespace {

constexpr Milliseconds usual_trace(10'000);

void name_cgroups(const Cgroups& cgroups, Census& census) {
    for (auto& [id, owner] : census.owners)
        if (const auto found = cgroups.paths.find(owner.cgroup_id); found != cgroups.paths.end())
            owner.cgroup = found->second;
}

// These say nothing of whether the rest can be told.
bool is_out_of_reach(const Error& error) {
    return error.status == Exit::unavailable || error.code == EPERM || error.code == EBUSY ||
           error.code == ENOMEM;
}

// Returns the program's failure. A hook that is kept has a past to report at once.
std::string trace_for_a_while(Module& module, const WhoOptions& options, const Access& access) {
    const bool has_past =
        is_attached(read_live(module, Detail::pagesets, access.host), PAGETUNE_HOOK_TRACE);
    try {
        start_tracing(module, prepare(module, {.force = options.force}, access.host).flags);
    } catch (const Error& error) {
        if (error.code != ECANCELED)
            throw;
        throw Error(Exit::failed, "attaching the hook would interrupt an isolated CPU",
                    "Add --force, or run pagetune hooks attach trace at boot.");
    }
    std::string failure;
    catch_interrupts();
    if (options.program)
        failure = run_program(*options.program).failure;
    else if (options.duration || !has_past)
        sleep_until(Clock::now() + options.duration.value_or(usual_trace));
    clear_interrupt();
    return failure;
}

Census census_with_progress(Module& module, bool search) {
    Progress progress;
    if (search)
        catch_interrupts();
    const auto show = [&](std::uint32_t pass, std::uint32_t percent) {
        if (interrupted())
            throw Error(Exit::failed, "a signal stopped it before it had an answer",
                        "Without --search, pagetune who is much quicker.");
        progress.show(pass == 0 ? fmt::format("Counting pages: {} %", percent)
                                : fmt::format("Searching, pass {}: {} %", pass, percent));
    };
    return take_census(module, {.search = search, .on_progress = show});
}

std::string what_would_add(const Holdings& found, const std::string& why_no_census) {
    if (!found.census && geteuid() != 0)
        return "As root it would also name the slab caches and the callers of vmalloc; with the "
               "module too, network cards' pages, and the cgroups of kernel pages.";
    if (!found.census)
        return fmt::format(
            "The module's census would also name network cards' pages and the cgroups of kernel "
            "pages, and --search the drivers. There was none: {}.",
            why_no_census);
    const auto& account = found.machine.memory.account;
    const auto unaccounted = kib_of(account, HolderKind::unaccounted);
    return !found.census->search && unaccounted >= account.total_kib.value_or(0) / 100
               ? "pagetune who --search would look for who holds the unaccounted memory."
               : "";
}

}  // namespace

Holdings find_holders(const WhoOptions& options, const Access& access) {
    Holdings found;
    std::string why_no_census;
    try {
        const auto module = access.connect();
        if (options.trace)
            found.failure = trace_for_a_while(*module, options, access);
        found.census = census_with_progress(*module, options.search);
    } catch (const Error& error) {
        if (options.search || options.trace || !is_out_of_reach(error))
            throw;
        why_no_census = error.what();
    }

    found.machine = read_live(Detail::everything, access);
    auto facts = read_memory_facts(access.host);
    add_names(access.host, facts);
    const auto cgroups = read_cgroups(access.host.sys);
    facts.cgroups = cgroups.largest;
    if (found.census)
        name_cgroups(cgroups, *found.census);
    else
        add_vmalloc_callers(access.host, facts);
    auto& memory = found.machine.memory;
    memory = account_for(found.machine, facts, found.census ? &*found.census : nullptr);
    if (const auto note = what_would_add(found, why_no_census); !note.empty())
        memory.notes.push_back(note);
    return found;
}

Snapshot read_with_totals(const Access& access) {
    auto machine = read_live(Detail::everything, access);
    machine.memory = account_for(machine, read_memory_facts(access.host));
    return machine;
}

Pinning read_pinning(Module& module, const Snapshot& machine, const std::vector<ZoneBlocks>& map,
                     const Host& host) {
    if (!is_on(machine, "census") || map.empty())
        return {};
    try {
        auto census = take_census(module, {.pins = true});
        name_cgroups(read_cgroups(host.sys), census);
        return find_pinning(census, map);
    } catch (const Error& error) {
        if (!is_out_of_reach(error))
            throw;
        return {};
    }
}

}  // namespace pagetune
