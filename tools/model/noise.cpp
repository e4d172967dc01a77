// SPDX-License-Identifier: GPL-2.0-only
#include "model/noise.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace pagetune {
namespace {

constexpr std::uint32_t stuck_after_ms = 100;
constexpr std::string_view lru_drain = "lru_add_drain_per_cpu";

// x86 counts a TLB flush twice: on its own line, and as a call.
std::vector<std::string_view> kinds_counted_in(std::string_view description) {
    if (description.starts_with("Function call"))
        return {"call", "tlb-flush"};
    if (description.starts_with("TLB"))
        return {"tlb-flush"};
    if (description.starts_with("Rescheduling"))
        return {"reschedule"};
    if (description.starts_with("IRQ work"))
        return {"irq-work"};
    return {};
}

std::optional<Task> task_in_the_way(const std::vector<Task>& tasks, Id cpu) {
    std::optional<Task> found;
    for (const auto& task : tasks)
        if (task.cpu == cpu && task.state == 'R' && !task.name.starts_with("kworker/") &&
            (!found || std::pair(task.is_real_time, !task.is_kernel) >
                           std::pair(found->is_real_time, !found->is_kernel)))
            found = task;
    return found;
}

bool has_stuck_drain(const Snapshot& machine, Id cpu) {
    const auto audit = std::ranges::find(machine.audits, cpu, &CpuAudit::cpu);
    return audit != machine.audits.end() && audit->pending.value_or(Pending()).drain_stuck;
}

}  // namespace

std::vector<Interrupts> interrupts_between(const std::vector<Interrupts>& before,
                                           std::vector<Interrupts> after) {
    for (auto& line : after) {
        const auto earlier = std::ranges::find(before, line.name, &Interrupts::name);
        if (earlier == before.end())
            continue;
        // A CPU that was offline at first has no count to start from.
        std::erase_if(line.counts,
                      [&](const auto& column) { return !earlier->counts.contains(column.first); });
        for (auto& [cpu, count] : line.counts)
            count = static_cast<std::uint32_t>(count - earlier->counts.at(cpu));
    }
    return after;
}

bool has_interrupt_counts(const Noise& noise, Id cpu) {
    return std::ranges::any_of(noise.interrupts,
                               [&](const Interrupts& line) { return line.counts.contains(cpu); });
}

std::vector<Tally> reconcile(const Noise& noise, Id cpu) {
    std::vector<Tally> tallies;
    for (const auto& line : noise.interrupts) {
        if (!line.counts.contains(cpu) || line.counts.at(cpu) == 0)
            continue;
        Tally tally{line.name, line.description, line.counts.at(cpu)};
        const auto kinds = kinds_counted_in(line.description);
        std::uint64_t sent = 0;
        for (const auto& record : noise.sent)
            if (record.cpu == cpu && std::ranges::count(kinds, record.kind) > 0)
                sent += record.count;
        // One interrupt can serve several calls.
        if (!kinds.empty())
            tally.attributed = std::min(sent, tally.count);
        tally.is_tlb = line.description.starts_with("TLB");
        tallies.push_back(tally);
    }
    return tallies;
}

std::vector<Sent> ranked(const std::vector<Sent>& records) {
    std::map<std::tuple<Id, std::string, std::string, bool, std::uint32_t>, Sent> joined;
    for (const auto& each : records) {
        const auto [place, is_new] = joined.try_emplace(
            {each.cpu, each.kind, each.function, each.by_mm, each.sender.pid}, each);
        place->second.count += is_new ? 0 : each.count;
    }
    std::vector<Sent> sorted;
    sorted.reserve(joined.size());
    for (const auto& [key, record] : joined)
        sorted.push_back(record);
    std::ranges::stable_sort(sorted, std::greater(),
                             [](const Sent& each) { return std::pair(each.by_mm, each.count); });
    return sorted;
}

IdList cpus_with_ready_worker(const std::vector<Task>& tasks) {
    IdList cpus;
    for (const auto& task : tasks)
        if (task.is_kernel && task.state == 'R' &&
            task.name.starts_with(fmt::format("kworker/{}:", task.cpu)))
            cpus.insert(task.cpu);
    return cpus;
}

std::vector<Stuck> find_stuck(const Noise& noise, const std::vector<Sent>& waiting,
                              const IdList& starved, const std::vector<Task>& tasks) {
    std::vector<Stuck> stuck;
    for (const Id cpu : noise.cpus) {
        const auto behind = task_in_the_way(tasks, cpu);
        std::vector<Sent> works;
        std::ranges::copy_if(waiting, std::back_inserter(works), [&](const Sent& work) {
            return work.cpu == cpu && starved.contains(cpu) && work.waiting_ms >= stuck_after_ms;
        });
        // What was queued before the hook was attached has no record.
        if (has_stuck_drain(noise.machine, cpu) &&
            std::ranges::count(works, lru_drain, &Sent::function) == 0)
            works.push_back({cpu, "work", std::string(lru_drain), true});
        if (works.empty() && starved.contains(cpu) && behind && behind->is_real_time)
            works.push_back({cpu, "work"});
        for (const auto& work : works)
            stuck.push_back({work, behind});
    }
    return stuck;
}

bool waits_for_work(std::string_view function) {
    return std::ranges::any_of(std::array{"flush_work", "lru_add_drain_all", "lru_cache_disable",
                                          "schedule_on_each_cpu", "flush_all_", "drain_all_pages"},
                               [&](const char* part) { return contains(function, part); });
}

bool disturbed_by_mm(const Noise& noise, Id cpu) {
    const auto is_mm_here = [&](const Sent& sent) { return sent.cpu == cpu && sent.by_mm; };
    return std::ranges::any_of(noise.sent, is_mm_here) ||
           std::ranges::any_of(noise.stuck, is_mm_here, &Stuck::work) ||
           std::ranges::any_of(reconcile(noise, cpu), &Tally::is_tlb);
}

bool disturbed_by_mm(const Noise& noise) {
    return std::ranges::any_of(noise.cpus, [&](Id cpu) { return disturbed_by_mm(noise, cpu); });
}

}  // namespace pagetune
