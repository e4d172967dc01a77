// SPDX-License-Identifier: GPL-2.0-only
#include <fmt/format.h>

#include "doctor/diagnosis.hpp"
#include "model/traits.hpp"

namespace pagetune {
namespace {

template <typename Test>
IdList cpus_where(const Snapshot& snapshot, Test test) {
    IdList cpus;
    for (const auto& audit : snapshot.audits)
        if (audit.pending && test(*audit.pending))
            cpus.insert(audit.cpu);
    return cpus;
}

std::string how_to_shield(const Snapshot& snapshot, const IdList& cpus) {
    if (const auto ticking = cpus - snapshot.topology.nohz_full; !ticking.empty())
        return fmt::format("boot with nohz_full={}, then pagetune shield on --give-way --force",
                           format_id_list(snapshot.topology.nohz_full | ticking));
    return fmt::format("pagetune shield on --cpus {} --give-way --force", format_id_list(cpus));
}

void check_drains(const Snapshot& snapshot, std::vector<Finding>& findings) {
    const auto stuck = cpus_where(snapshot, [](const Pending& it) { return it.drain_stuck; });
    if (!stuck.empty())
        findings.push_back(
            {"stuck-drain",
             Severity::critical,
             fmt::format(
                 "The kernel's drain of the LRU batches is stuck behind a task on CPUs {}. "
                 "Its caller hangs, and so does every later one. pagetune noise names them.",
                 abbreviate_id_list(stuck)),
             how_to_shield(snapshot, stuck),
             {{"cpus", stuck.size()}}});

    const auto has_batches = [](const Pending& it) {
        return it.batched_folios > 0 || it.mlock_batch || it.buffer_heads;
    };
    const auto housekeeping = possible_cpus(snapshot) - snapshot.topology.isolated;
    const auto pending = cpus_where(snapshot, has_batches) - housekeeping - stuck -
                         snapshot.shield.value_or(Shield()).cpus;
    if (!pending.empty())
        findings.push_back(
            {"drain-pending",
             Severity::warning,
             fmt::format(
                 "Isolated CPUs {} hold pages in their batches. Any process's fadvise, "
                 "move_pages or THP collapse will preempt the task there, or hang behind it "
                 "if that is real-time.",
                 abbreviate_id_list(pending)),
             how_to_shield(snapshot, pending),
             {{"cpus", pending.size()}}});
}

void check_inviting_sysctls(const Snapshot& snapshot, std::vector<Finding>& findings) {
    if (const auto mode = find_counter(snapshot.sysctls, "numa_balancing").value_or(0); mode != 0)
        findings.push_back({"numa-balancing",
                            Severity::warning,
                            "NUMA balancing interrupts isolated CPUs, and makes their tasks fault.",
                            "sysctl kernel.numa_balancing=0",
                            {{"numa_balancing", mode}}});
    if (find_counter(snapshot.sysctls, "compact_unevictable_allowed").value_or(0) != 0 &&
        find_counter(snapshot.vmstat, "nr_unevictable") != 0U)
        findings.push_back({"compact-unevictable",
                            Severity::info,
                            "Compaction may move locked pages, which costs a task on an isolated "
                            "CPU a TLB flush and a fault.",
                            "sysctl vm.compact_unevictable_allowed=0",
                            {{"compact_unevictable_allowed", 1}}});
}

void check_domains(const Snapshot& snapshot, std::vector<Finding>& findings) {
    const auto cpus = snapshot.topology.nohz_full - snapshot.topology.domain_isolated;
    if (!cpus.empty() && traits_of(snapshot).nohz_full_is_not_enough)
        findings.push_back(
            {"nohz-without-isolation",
             Severity::warning,
             fmt::format("CPUs {} are nohz_full but in a scheduling domain, so this kernel still "
                         "queues its memory housekeeping on them.",
                         abbreviate_id_list(cpus)),
             snapshot.topology.domain_isolated.empty()
                 ? fmt::format("boot with isolcpus=domain,{}", format_id_list(cpus))
                 : fmt::format("add CPUs {} to isolcpus=domain, or to an isolated cpuset partition",
                               format_id_list(cpus)),
             {{"cpus", cpus.size()}}});
}

}  // namespace

void check_isolation(const Snapshot& snapshot, std::vector<Finding>& findings) {
    check_domains(snapshot, findings);
    check_drains(snapshot, findings);
    if (!snapshot.topology.isolated.empty())
        check_inviting_sysctls(snapshot, findings);
}

void add_gaps_in_isolation(const Snapshot& snapshot, std::vector<std::string>& gaps) {
    if (snapshot.topology.isolated.empty())
        return;
    if (!is_on(snapshot, "audit"))
        gaps.push_back("what isolated CPUs have pending, since " +
                       why_off(snapshot, "audit").value_or("only the module can tell"));
    if (!snapshot.sysctls.contains("compact_unevictable_allowed"))
        gaps.emplace_back("the sysctls that disturb isolated CPUs, since they are missing");
}

}  // namespace pagetune
