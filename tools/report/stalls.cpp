// SPDX-License-Identifier: GPL-2.0-only
#include "report/stalls.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/times.hpp"
#include "base/units.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

constexpr std::size_t rows_in_text = 10;
constexpr std::size_t rows_in_top = 3;

enum class Sufferer { machine, cgroup, process };

Field cgroup_field(const std::string& path) {
    return {"cgroup", "CGROUP", path.empty() ? "/" : path};
}

Records stall_records(const std::vector<Stalls>& list, Sufferer whose) {
    Records records;
    for (const auto& stalls : list) {
        auto& record =
            records.emplace_back(Record{{"kind", "STALL", stalls.kind},
                                        {"count", "COUNT", stalls.count},
                                        time_field("total_ns", "TOTAL", stalls.total_ns),
                                        time_field("longest_ns", "LONGEST", stalls.longest_ns),
                                        {"order", "ORDER", stalls.order}});
        if (whose == Sufferer::process)
            record.insert(record.end(),
                          {{"pid", "PID", stalls.pid}, {"name", "PROCESS", stalls.name}});
        if (whose != Sufferer::machine)
            record.push_back(cgroup_field(stalls.cgroup));
    }
    return records;
}

Records longest_records(const std::vector<Stalls>& list) {
    Records records;
    for (const auto& stall : list)
        records.push_back({{"ended_ms", "ENDED", stall.ended_ms, format_time(stall.ended_ms, "%T")},
                           {"kind", "STALL", stall.kind},
                           time_field("ns", "TOOK", stall.longest_ns),
                           {"pid", "PID", stall.pid},
                           {"name", "PROCESS", stall.name},
                           cgroup_field(stall.cgroup)});
    return records;
}

Records pressure_records(const std::vector<CgroupPressure>& cgroups) {
    Records records;
    for (const auto& each : cgroups)
        records.push_back({each.waited_us
                               ? time_field("waited_ns", "WAITED", 1000 * *each.waited_us)
                               : Field{"waited_ns", "WAITED"},
                           {"limit_hits", "AT MAX", each.limit_hits},
                           {"high_hits", "AT HIGH", each.high_hits},
                           cgroup_field(each.cgroup)});
    return records;
}

std::string worst_rows(Records records, std::size_t rows) {
    records.resize(std::min(records.size(), rows));
    return table_of(records);
}

std::string titled(const char* title, const Records& records) {
    if (records.empty())
        return "";
    const auto part = fmt::format(", the worst {} of {}", rows_in_text, records.size());
    return fmt::format("\n{}{}:\n{}", title, records.size() > rows_in_text ? part : "",
                       worst_rows(records, rows_in_text));
}

}  // namespace

Report summary_report(const StallSummary& summary) {
    const auto kinds = stall_records(summary.kinds, Sufferer::machine);
    const auto cgroups = stall_records(summary.cgroups, Sufferer::cgroup);
    const auto processes = stall_records(summary.processes, Sufferer::process);
    const auto longest = longest_records(summary.longest);
    const auto if_named = [&](const Records& records) {
        return summary.has_names ? json_of(records) : Json();
    };
    const Json json = {{"source", "module"},           {"kinds", json_of(kinds)},
                       {"cgroups", if_named(cgroups)}, {"processes", if_named(processes)},
                       {"longest", if_named(longest)}, {"untimed", summary.untimed}};
    auto text = kinds.empty() ? "Stalls: none.\n" : "Stalls:\n" + table_of(kinds);
    if (std::ranges::count(summary.kinds, throttled_stall, &Stalls::kind) != 0)
        text += "The throttled time is a part of the others'.\n";
    if (summary.untimed != 0)
        text +=
            wrap(fmt::format("{} could not be timed: the kernel was out of reserves, or too many "
                             "tasks stalled at once.",
                             plural(summary.untimed, "more stall")));
    return {json, text + titled("By cgroup", cgroups) + titled("By process", processes) +
                      titled("The longest stalls", longest)};
}

Report suffering_report(const Suffering& suffering) {
    if (suffering.recorded)
        return summary_report(*suffering.recorded);
    if (!suffering.cgroups)
        return {{}, "Stalls: not measurable.\n"};
    const auto records = pressure_records(*suffering.cgroups);
    return {{{"source", "cgroups"}, {"cgroups", json_of(records)}},
            records.empty()
                ? "Stalls: none that a cgroup counted.\n"
                : titled("Waits for memory, as each cgroup counts them", records).substr(1)};
}

std::vector<std::string> suffering_lines(const Suffering& suffering) {
    const auto& [recorded, cgroups] = suffering;
    const auto table =
        worst_rows(!recorded ? pressure_records(cgroups.value_or(std::vector<CgroupPressure>()))
                   : recorded->has_names ? stall_records(recorded->processes, Sufferer::process)
                                         : stall_records(recorded->kinds, Sufferer::machine),
                   rows_in_top);
    std::vector<std::string> lines;
    for (const auto line : split(table, '\n'))
        if (!line.empty())
            lines.emplace_back(line);
    return lines;
}

}  // namespace pagetune
