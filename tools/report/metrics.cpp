// SPDX-License-Identifier: GPL-2.0-only
#include "report/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "model/blocks.hpp"
#include "model/pressure.hpp"
#include "settings/table.hpp"

namespace pagetune {
namespace {

struct Metric {
    std::string name;  // without the prefix; a counter's ends in _total
    std::string help;
    std::vector<std::pair<Labels, Json>> samples;
    // A histogram has the samples of its buckets, and then these, by their suffix.
    std::vector<std::tuple<const char*, Labels, Json>> sums;
};

using Metrics = std::vector<Metric>;

Labels labels_of(const Zone& zone) {
    return {{"node", fmt::to_string(zone.node)}, {"zone", zone.name}};
}

void add_zone_metrics(const Snapshot& snapshot, Metrics& metrics) {
    const auto add = [&](const char* name, const char* help,
                         const std::function<std::uint64_t(const Zone&)>& value) {
        auto& metric = metrics.emplace_back(Metric{name, help});
        for (const auto& zone : snapshot.zones)
            metric.samples.emplace_back(labels_of(zone), value(zone));
    };
    const auto size = snapshot.page_size;
    add("zone_cached_bytes", "Memory on per-CPU lists, which is not counted as free.",
        [&](const Zone& zone) { return cached_pages(zone) * size; });
    add("zone_isolated_cached_bytes", "Memory on the lists of isolated CPUs.",
        [&](const Zone& zone) {
            std::uint64_t pages = 0;
            for (const auto& pageset : zone.cpus)
                pages += snapshot.topology.isolated.contains(pageset.cpu) ? pageset.count : 0;
            return pages * size;
        });
    add("zone_free_bytes", "Free memory.",
        [&](const Zone& zone) { return zone.free_pages * size; });
    add("zone_managed_bytes", "Memory that the page allocator manages.",
        [&](const Zone& zone) { return zone.managed_pages * size; });
    add("zone_stale_limits", "1 if batch or high does not fit the zone's size.",
        [&](const Zone& zone) { return find_stale_limits(snapshot, zone) ? 1 : 0; });
    add("zone_steered_cpus", "CPUs with a lasting override or bypass.", [](const Zone& zone) {
        return std::ranges::count_if(zone.cpus,
                                     [](const Pageset& p) { return p.lasting || p.bypass; });
    });
    if (!snapshot.from_module)
        return;
    add("zone_overwrites_total", "Times that overrides had to be put back.",
        [](const Zone& zone) { return zone.overwrites; });
    add("zone_yielding_cpus", "CPUs whose override yields to a shortage.",
        [](const Zone& zone) { return std::ranges::count_if(zone.cpus, &Pageset::yielding); });
    add("zone_held_bytes", "Free memory that a compaction holds.",
        [&](const Zone& zone) { return zone.held_pages * size; });
}

void add_watermark_metrics(const Snapshot& snapshot, Metrics& metrics) {
    Metric levels{"zone_watermark_bytes", "The zone's watermarks."};
    Metric distances{"zone_watermark_distance_bytes",
                     "Free memory above a watermark; negative below it."};
    for (const auto& zone : snapshot.zones)
        for (const auto& mark : watermarks_of(zone)) {
            auto labels = labels_of(zone);
            labels.emplace_back("watermark", mark.name);
            levels.samples.emplace_back(labels, mark.pages * snapshot.page_size);
            distances.samples.emplace_back(
                labels, mark.distance * static_cast<std::int64_t>(snapshot.page_size));
        }
    metrics.insert(metrics.end(), {levels, distances});
}

void add_pressure_metrics(const Snapshot& snapshot, Metrics& metrics) {
    const auto add = [&](const char* name, const char* help, std::optional<std::uint64_t> value,
                         std::uint64_t unit = 1) {
        if (value)
            metrics.push_back({name, help, {{Labels(), *value * unit}}});
    };
    const auto pressure = pressure_of(snapshot.vmstat, snapshot.psi);
    add("direct_reclaim_stalls_total", "Times that an allocation had to reclaim memory itself.",
        pressure.stalls);
    add("direct_reclaimed_bytes_total", "Memory that allocations reclaimed themselves.",
        pressure.reclaimed_pages, snapshot.page_size);
    add("oom_kills_total", "Processes that the OOM killer ended, in cgroups too.",
        pressure.oom_kills);
    Metric waits{"memory_waiting_seconds_total",
                 "Time that some or all tasks waited for memory (PSI)."};
    for (const auto& [kind, microseconds] : snapshot.psi)
        waits.samples.emplace_back(Labels{{"kind", kind}}, static_cast<double>(microseconds) / 1e6);
    if (!waits.samples.empty())
        metrics.push_back(waits);
}

void add_holder_metrics(const Memory& memory, Metrics& metrics) {
    Metric held{"memory_bytes", "Memory by kind of holder. The kinds add up to MemTotal."};
    for (std::size_t kind = 0; kind < holder_kind_names.size(); kind++)
        held.samples.emplace_back(Labels{{"kind", holder_kind_names.at(kind)}},
                                  kib_of(memory.account, static_cast<HolderKind>(kind)) * 1024);
    if (memory.account.is_whole)
        metrics.push_back(held);
    if (memory.dying_cgroups)
        metrics.push_back({"dying_cgroups",
                           "Cgroups that were removed, and are still in memory.",
                           {{Labels(), *memory.dying_cgroups}}});
}

void add_isolation_metrics(const Snapshot& snapshot, Metrics& metrics) {
    Metric sent{"noise_total",
                "What was sent to an isolated CPU while the noise hook was attached."};
    Metric by_mm{"noise_mm_total", "Memory management's share of that."};
    Metric folios{"cpu_batched_folios", "Folios that the next LRU drain would come for."};
    Metric stuck{"cpu_drain_stuck", "1 if an LRU drain is queued and does not get to run."};
    for (const auto& audit : snapshot.audits) {
        const Labels cpu = {{"cpu", fmt::to_string(audit.cpu)}};
        if (is_attached(snapshot, PAGETUNE_HOOK_NOISE)) {
            for (const auto& [kind, count] : audit.sent)
                sent.samples.emplace_back(Labels{cpu[0], {"kind", kind}}, count);
            by_mm.samples.emplace_back(cpu, audit.sent_by_mm);
        }
        if (audit.pending) {
            folios.samples.emplace_back(cpu, audit.pending->batched_folios);
            stuck.samples.emplace_back(cpu, audit.pending->drain_stuck ? 1 : 0);
        }
    }
    for (const auto& metric : {sent, by_mm, folios, stuck})
        if (!metric.samples.empty())
            metrics.push_back(metric);
}

void add_cpu_metrics(const Snapshot& snapshot, Metrics& metrics) {
    const auto add = [&](const char* name, const char* help, std::uint32_t Pageset::*pages) {
        auto& metric = metrics.emplace_back(Metric{name, help});
        for (const auto& zone : snapshot.zones)
            for (const auto& pageset : zone.cpus) {
                auto labels = labels_of(zone);
                labels.emplace_back("cpu", fmt::to_string(pageset.cpu));
                metric.samples.emplace_back(labels, pageset.*pages * snapshot.page_size);
            }
    };
    add("cpu_cached_bytes", "Memory on one CPU's lists.", &Pageset::count);
    add("cpu_high_bytes", "The most that one CPU keeps.", &Pageset::high);
    add("cpu_batch_bytes", "Memory moved per trip to the zone lock.", &Pageset::batch);
}

void add_stall_metrics(const Snapshot& snapshot, const History& history, Metrics& metrics) {
    Metric stalls{"stall_seconds", "Stalls for memory, while the stat hook is attached."};
    for (const auto& [kind, totals] : history.totals) {
        std::uint64_t count = 0;
        for (std::size_t bucket = 0; bucket < totals.histogram.size(); bucket++) {
            count += totals.histogram[bucket];
            // From 131 us to 4.3 s, in steps of eight.
            if (bucket >= 17 && bucket <= 32 && bucket % 3 == 2)
                stalls.samples.emplace_back(
                    Labels{{"kind", kind}, {"le", fmt::to_string(ratio(1ULL << bucket, 1e9))}},
                    count);
        }
        stalls.samples.emplace_back(Labels{{"kind", kind}, {"le", "+Inf"}}, count);
        stalls.sums.emplace_back("_sum", Labels{{"kind", kind}}, ratio(totals.total_ns, 1e9));
        stalls.sums.emplace_back("_count", Labels{{"kind", kind}}, count);
    }
    metrics.push_back(stalls);
    if (!is_on(snapshot, "lock-stat"))
        return;
    metrics.push_back({"zone_lock_waits_total",
                       "Traced waits for zone locks, while the stat hook is attached.",
                       {{Labels(), history.lock_waits}}});
    metrics.push_back({"zone_lock_wait_seconds_total",
                       "Their time.",
                       {{Labels(), ratio(history.lock_wait_ns, 1e9)}}});
}

void add_block_metrics(const Snapshot& snapshot, Metrics& metrics) {
    Metric blocks{"zone_free_blocks", "Free blocks of each order."};
    Metric huge{"zone_free_huge_blocks", "Huge pages that the free blocks would make."};
    for (const auto& area : snapshot.free_areas) {
        const Labels zone = {{"node", fmt::to_string(area.node)}, {"zone", area.zone}};
        for (std::size_t order = 0; order < area.by_order.size(); order++)
            blocks.samples.emplace_back(Labels{zone[0], zone[1], {"order", fmt::to_string(order)}},
                                        area.by_order[order]);
        const auto order = huge_order(snapshot.page_size, area);
        huge.samples.emplace_back(zone, pages_from_order(area, order) >> order);
    }
    if (!blocks.samples.empty())
        metrics.insert(metrics.end(), {blocks, huge});
    if (const auto& pinned = snapshot.pinned; pinned && pinned->fewest)
        metrics.insert(metrics.end(), {{"blocks",
                                        "Pageblocks, each of the size of a huge page.",
                                        {{Labels(), pinned->blocks}}},
                                       {"pinned_blocks",
                                        "Those that hold a page of the kernel.",
                                        {{Labels(), pinned->pinned}}},
                                       {"fewest_pinned_blocks",
                                        "As many as would hold those pages.",
                                        {{Labels(), *pinned->fewest}}}});
}

void add_profile_metrics(const ProfileHealth& profile, Metrics& metrics) {
    metrics.push_back({"profile_valid",
                       "1 if the profile can be read and fits this machine.",
                       {{Labels(), profile.is_valid ? 1 : 0}}});
    if (profile.drift)
        metrics.push_back({"profile_drift",
                           "Ways in which the machine differs from its profile.",
                           {{Labels(), *profile.drift}}});
}

void add_machine_metrics(const Snapshot& snapshot, const std::vector<Finding>& found,
                         Metrics& metrics) {
    metrics.push_back(
        {"build_info", "The command's version.", {{{{"version", PAGETUNE_RELEASE}}, 1}}});
    metrics.push_back({"module_loaded",
                       "1 if the module is loaded.",
                       {{Labels(), snapshot.features.empty() ? 0 : 1}}});

    auto& findings = metrics.emplace_back(Metric{"findings", "What pagetune doctor finds."});
    for (const auto severity : {Severity::info, Severity::warning, Severity::critical})
        findings.samples.emplace_back(Labels{{"severity", name_of(severity)}},
                                      std::ranges::count(found, severity, &Finding::severity));
    std::map<Labels, std::uint64_t> by_id;
    for (const auto& finding : found)
        by_id[{{"id", finding.id}, {"severity", name_of(finding.severity)}}]++;
    if (!by_id.empty())
        metrics.push_back({"finding", "The same by id.", {by_id.begin(), by_id.end()}});
}

void add_setting_metrics(const Snapshot& snapshot, Metrics& metrics) {
    for (const auto& figure : figures_of(snapshot)) {
        if (figure.metric.empty())
            continue;
        auto metric = std::ranges::find(metrics, figure.metric, &Metric::name);
        if (metric == metrics.end())
            metric = metrics.insert(metric, {figure.metric, figure.help});
        const auto* on = std::get_if<bool>(&figure.value);
        metric->samples.emplace_back(
            figure.labels, on != nullptr ? std::uint64_t{*on}
                                         : std::get<std::uint64_t>(figure.value) * figure.unit);
    }
}

std::string label_text(const Labels& labels) {
    std::string text;
    for (const auto& [name, value] : labels) {
        text += fmt::format("{}{}=\"", text.empty() ? '{' : ',', name);
        for (const char letter : value) {
            if (letter == '\\' || letter == '"' || letter == '\n')
                text += '\\';
            text += letter == '\n' ? 'n' : letter;
        }
        text += '"';
    }
    return text.empty() ? text : text + '}';
}

void for_each_series(const Metric& metric,
                     const std::function<void(std::string, const Labels&, const Json&)>& visit) {
    const auto name = "pagetune_" + metric.name;
    for (const auto& [labels, value] : metric.samples)
        visit(metric.sums.empty() ? name : name + "_bucket", labels, value);
    for (const auto& [suffix, labels, value] : metric.sums)
        visit(name + suffix, labels, value);
}

std::string prometheus_text(const Metrics& metrics) {
    std::string text;
    for (const auto& metric : metrics) {
        text += fmt::format("# HELP pagetune_{0} {1}\n# TYPE pagetune_{0} {2}\n", metric.name,
                            metric.help,
                            !metric.sums.empty()              ? "histogram"
                            : metric.name.ends_with("_total") ? "counter"
                                                              : "gauge");
        for_each_series(
            metric, [&](const std::string& name, const Labels& labels, const Json& value) {
                text += fmt::format("{}{} {}\n", name, label_text(labels), value.dump());
            });
    }
    return text;
}

Json metrics_json(const Metrics& metrics) {
    Json list = Json::array();
    for (const auto& metric : metrics)
        for_each_series(
            metric, [&](const std::string& name, const Labels& labels, const Json& value) {
                list.push_back(
                    {{"name", name},
                     {"labels", std::map<std::string, std::string>(labels.begin(), labels.end())},
                     {"value", value}});
            });
    return {{"metrics", list}};
}

}  // namespace

std::string metrics_report(const Snapshot& snapshot, const MetricsOptions& options, Format format) {
    Metrics metrics;
    add_machine_metrics(snapshot, diagnose(snapshot, options.logged), metrics);
    if (options.profile)
        add_profile_metrics(*options.profile, metrics);
    if (snapshot.history)
        add_stall_metrics(snapshot, *snapshot.history, metrics);
    add_block_metrics(snapshot, metrics);
    add_setting_metrics(snapshot, metrics);
    add_pressure_metrics(snapshot, metrics);
    add_holder_metrics(snapshot.memory, metrics);
    add_zone_metrics(snapshot, metrics);
    add_watermark_metrics(snapshot, metrics);
    add_isolation_metrics(snapshot, metrics);
    if (options.per_cpu)
        add_cpu_metrics(snapshot, metrics);
    return format == Format::json ? json_document(metrics_json(metrics)) : prometheus_text(metrics);
}

}  // namespace pagetune
