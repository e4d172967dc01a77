// SPDX-License-Identifier: GPL-2.0-only
#include "report/noise.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "doctor/errands.hpp"
#include "report/doctor.hpp"
#include "report/shield.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

constexpr std::size_t most_senders_shown = 20;

Json text_or_null(std::string_view text) {
    return text.empty() ? Json() : Json(text);
}

Json task_json(const Task& task) {
    return task.pid == 0 ? Json() : Json{{"pid", task.pid}, {"name", task.name}};
}

std::string task_text(const Task& task) {
    return task.pid == 0 ? "not known" : fmt::format("{} ({})", printable(task.name), task.pid);
}

Json sent_json(const Sent& sent) {
    const auto errand = explain_errand(sent);
    return {{"kind", text_or_null(sent.kind)},
            {"function", text_or_null(sent.function)},
            {"by_mm", sent.by_mm},
            {"process", task_json(sent.sender)},
            {"meaning", text_or_null(errand.meaning)},
            {"remedy", text_or_null(errand.remedy)}};
}

std::optional<Pending> pending_on(const Noise& noise, Id cpu) {
    const auto audit = std::ranges::find(noise.machine.audits, cpu, &CpuAudit::cpu);
    return audit == noise.machine.audits.end() ? std::nullopt : audit->pending;
}

bool is_shielded(const Noise& noise, Id cpu) {
    return noise.machine.shield && noise.machine.shield->cpus.contains(cpu);
}

Json watched_cpu_json(const Noise& noise, Id cpu) {
    Json json = {{"cpu", cpu},
                 {"disturbed", disturbed_by_mm(noise, cpu)},
                 {"shielded", is_shielded(noise, cpu)},
                 {"isolated", noise.machine.topology.isolated.contains(cpu)},
                 {"went_offline", noise.went_offline.contains(cpu)},
                 {"sent", Json::array()},
                 {"interrupts", Json::array()},
                 {"stuck", Json::array()},
                 {"pending", pending_json(pending_on(noise, cpu))}};
    for (const auto& sent : noise.sent)
        if (sent.cpu == cpu)
            json["sent"].emplace_back(sent_json(sent))["count"] = sent.count;
    for (const auto& tally : reconcile(noise, cpu))
        json["interrupts"].push_back({{"name", tally.name},
                                      {"description", tally.description},
                                      {"count", tally.count},
                                      {"attributed", or_null(tally.attributed)}});
    for (const auto& [work, behind] : noise.stuck)
        if (work.cpu == cpu)
            json["stuck"]
                .emplace_back(sent_json(work))
                .update({{"waiting_ms", work.waiting_ms == 0 ? Json() : Json(work.waiting_ms)},
                         {"behind", task_json(behind.value_or(Task()))}});
    return json;
}

std::string senders_table(const Noise& noise, Id cpu) {
    std::vector<Row> rows = {{"KIND", "FUNCTION", "SENT BY", "TIMES", "MM"}};
    std::uint64_t more = 0;
    for (const auto& sent : noise.sent)
        if (sent.cpu == cpu && rows.size() > most_senders_shown)
            more += sent.count;
        else if (sent.cpu == cpu)
            rows.push_back({sent.kind.empty() ? "no room" : sent.kind, printable(sent.function),
                            task_text(sent.sender), fmt::to_string(sent.count),
                            sent.by_mm ? "yes" : ""});
    return (rows.size() > 1 ? format_table("lllrl", rows) : "") +
           (more > 0 ? fmt::format("And {} more, which --json lists.\n", more) : "");
}

std::string interrupts_table(const Noise& noise, Id cpu) {
    if (!has_interrupt_counts(noise, cpu))
        return "Its interrupts are not known.\n";
    std::vector<Row> rows = {{"INTERRUPT", "TIMES", "NO SENDER SEEN"}};
    for (const auto& tally : reconcile(noise, cpu))
        rows.push_back({printable(tally.name + " " + tally.description),
                        fmt::to_string(tally.count),
                        tally.attributed ? fmt::to_string(tally.count - *tally.attributed) : ""});
    return rows.size() > 1 ? format_table("lrr", rows) : "No interrupts.\n";
}

std::string stuck_text(const Stuck& stuck) {
    const auto& work = stuck.work;
    return wrap(
        fmt::format("STUCK: {}{}{} waits behind {}{}.",
                    work.function.empty() ? "work from before the watch" : printable(work.function),
                    work.sender.pid == 0 ? "" : " from " + task_text(work.sender),
                    work.waiting_ms == 0
                        ? ""
                        : ", queued " + format_duration(Milliseconds(work.waiting_ms)) + " ago,",
                    stuck.behind && stuck.behind->is_real_time ? "the real-time task " : "",
                    stuck.behind ? task_text(*stuck.behind) : "a task"));
}

const char* standing_of(const Noise& noise, Id cpu) {
    if (is_shielded(noise, cpu))
        return " (shielded)";
    return noise.machine.topology.isolated.contains(cpu) ? "" : " (not isolated)";
}

const char* result_for(const Noise& noise, Id cpu) {
    if (noise.went_offline.contains(cpu))
        return disturbed_by_mm(noise, cpu) ? "disturbed by memory management, and went offline"
                                           : "went offline";
    if (disturbed_by_mm(noise, cpu))
        return "disturbed by memory management";
    return noise.why_no_senders.empty() ? "nothing from memory management" : "its interrupts";
}

std::string watched_cpu_text(const Noise& noise, Id cpu) {
    auto text = fmt::format("CPU {}{}: {} in {:.1f} s\n", cpu, standing_of(noise, cpu),
                            result_for(noise, cpu), noise.seconds) +
                senders_table(noise, cpu) + interrupts_table(noise, cpu);
    for (const auto& stuck : noise.stuck)
        text += stuck.work.cpu == cpu ? stuck_text(stuck) : "";
    return text + wrap("Pending: " + pending_text(pending_on(noise, cpu)) + ".") + '\n';
}

// Each once, however many CPUs and senders had it.
std::string meanings_text(const Noise& noise) {
    auto all = noise.sent;
    std::ranges::transform(noise.stuck, std::back_inserter(all), &Stuck::work);
    std::set<std::string> told;
    std::string text;
    for (const auto& sent : all) {
        const auto [meaning, remedy] = explain_errand(sent);
        const auto title = !sent.function.empty() ? sent.function
                           : !sent.kind.empty()   ? sent.kind
                                                  : "no room";
        if (!meaning.empty() && told.insert(title).second)
            text += printable(title) + '\n' + wrap(meaning, 2) +
                    (remedy.empty() ? "" : wrap(fmt::format("Remedy: {}", remedy), 2));
    }
    return text;
}

std::vector<std::string> blind_spots(const Noise& noise) {
    std::vector<std::string> gaps;
    if (!noise.why_no_senders.empty())
        gaps.push_back("what was sent and by whom, since " + noise.why_no_senders);
    else if (const auto reason = why_off(noise.machine, "ipi-senders"))
        gaps.push_back(
            "the senders of reschedules, of interrupt work, of calls to one CPU and of "
            "some conditional calls, since " +
            *reason);
    IdList uncounted;
    for (const Id cpu : noise.cpus)
        if (!has_interrupt_counts(noise, cpu))
            uncounted.insert(cpu);
    if (!uncounted.empty())
        gaps.push_back(
            fmt::format("the interrupts of CPUs {}, since /proc/interrupts has no column for them",
                        abbreviate_id_list(uncounted)));
    if (!noise.went_offline.empty())
        gaps.push_back(fmt::format("CPUs {} for the whole time, since they went offline",
                                   abbreviate_id_list(noise.went_offline)));
    add_gaps_in_isolation(noise.machine, gaps);
    return gaps;
}

}  // namespace

std::string noise_report(const Noise& noise, Format format) {
    std::vector<Finding> findings;
    check_isolation(noise.machine, findings);

    if (format == Format::json) {
        Json json = {{"seconds", noise.seconds},
                     {"disturbed", disturbed_by_mm(noise)},
                     {"attributed", noise.why_no_senders.empty()},
                     {"cpus", Json::array()},
                     {"waiters", Json::array()},
                     {"findings", findings_json(findings)},
                     {"unchecked", blind_spots(noise)}};
        for (const Id cpu : noise.cpus)
            json["cpus"].push_back(watched_cpu_json(noise, cpu));
        for (const auto& [task, function] : noise.waiters)
            json["waiters"].push_back({{"process", task_json(task)}, {"function", function}});
        return json_document(json);
    }

    std::string text;
    for (const Id cpu : noise.cpus)
        text += watched_cpu_text(noise, cpu);
    for (const auto& [task, function] : noise.waiters)
        text += fmt::format("WAITING: {}, in {}\n", task_text(task), printable(function));
    text += meanings_text(noise) + findings_text(findings);
    for (const auto& gap : blind_spots(noise))
        text += wrap(fmt::format("Not checked: {}.", gap));
    return text;
}

}  // namespace pagetune
