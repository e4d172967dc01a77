// SPDX-License-Identifier: GPL-2.0-only
#include "report/holders.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/cgroup_owner.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

constexpr std::size_t max_holder_rows = 20;
constexpr std::size_t max_cgroup_rows = 5;
constexpr std::size_t max_allocator_rows = 10;

std::string kib_text(std::uint64_t kib, bool is_estimate = false) {
    return (is_estimate ? "~" : "") + format_bytes(kib * 1024);
}

std::uint64_t whole_of(const Account& account) {
    return account.total_kib.value_or(kib_of(account.holders));
}

Row holder_row(const Account& account, const Holder& holder, const char* kind, std::string who) {
    return {kib_text(holder.kib, holder.is_estimate),
            fmt::format("{:.1f} %", 100 * ratio(holder.kib, whole_of(account))), kind,
            std::move(who)};
}

std::string holders_table(const Account& account) {
    std::vector<Row> rows = {{"SIZE", "SHARE", "KIND", "WHO"}};
    Holder rest;
    for (const auto& holder : account.holders) {
        if (rows.size() > max_holder_rows || holder.kib < whole_of(account) / 1000) {
            rest.kib += holder.kib;
            rest.count++;
            continue;
        }
        const bool is_rest = holder.name.empty() && holder.kib < kib_of(account, holder.kind);
        rows.push_back(holder_row(account, holder, name_of(holder.kind),
                                  is_rest ? "others" : describe_holder(holder)));
    }
    if (rest.count > 0)
        rows.push_back(holder_row(account, rest, "", plural(rest.count, "smaller holder")));
    return format_table("rrll", rows);
}

Records cgroup_records(const Memory& memory) {
    Records records;
    for (const auto& [path, kib] : memory.cgroups)
        records.push_back({{"bytes", "SIZE", kib * 1024, kib_text(kib)}, {"path", "CGROUP", path}});
    return records;
}

Records allocator_records(const Census& census, std::uint64_t page_size) {
    const auto per_sample = PAGETUNE_TRACE_PERIOD * page_size;
    Records records;
    for (const auto& [frame, process, samples, nameless] : allocators_in(census)) {
        const auto margin =
            static_cast<std::uint64_t>(margin_of(samples) * static_cast<double>(per_sample));
        records.push_back(
            {{"bytes", "STILL HELD", samples * per_sample, format_bytes(samples * per_sample)},
             {"margin_bytes", "+/-", margin, format_bytes(margin)},
             {"function", "FUNCTION", text_or_null(frame.function),
              frame.function.empty() ? "?" : frame.function},
             {"module", "MODULE", text_or_null(frame.module)},
             {"process", "PROCESS", text_or_null(process), process.empty() ? "-" : process},
             {"samples", nullptr, samples}});
    }
    return records;
}

std::string first_rows(Records records, std::size_t count) {
    records.resize(std::min(records.size(), count));
    return table_of(records);
}

void add_census(const Census& census, std::uint64_t page_size, Report& report) {
    report.json["census_pages"] = pages_by_kind(census);
    if (const auto& search = census.search)
        report.json["search"] = {{"passes", search->passes},
                                 {"one_page_in", search->period},
                                 {"read_bytes", search->bytes}};
    if (census.traced_ns == 0)
        return;
    const auto allocators = allocator_records(census, page_size);
    const auto time = format_duration(Milliseconds(census.traced_ns / 100'000'000 * 100));
    report.json["trace"] = {{"seconds", static_cast<double>(census.traced_ns) / 1e9},
                            {"allocators", json_of(allocators)}};
    report.text +=
        '\n' +
        (allocators.empty()
             ? wrap(fmt::format("Of the kernel memory allocated in the last {}, no sample is "
                                "still held. A few times {} could go unseen.",
                                time, format_bytes(PAGETUNE_TRACE_PERIOD * page_size)))
             : fmt::format("Kernel memory allocated in the last {}:\n{}", time,
                           first_rows(allocators, max_allocator_rows)));
}

// Names can take root or a running machine, and a list of them may be cut short. So one that the
// other side lacks may be in the rest of its kind there.
std::map<std::pair<HolderKind, std::string>, std::uint64_t> comparable(const Account& own,
                                                                       const Account& other) {
    std::map<std::pair<HolderKind, std::string>, std::uint64_t> others;
    for (const auto& holder : other.holders)
        others[{holder.kind, holder.name}] += holder.kib;
    std::map<std::pair<HolderKind, std::string>, std::uint64_t> sizes;
    for (const auto& holder : own.holders) {
        const bool is_in_both = others.contains({holder.kind, holder.name});
        const auto rest = others.find({holder.kind, ""});
        const bool may_be_in_rest =
            rest != others.end() && rest->second >= holder.kib - holder.kib / 8;
        if (is_in_both || other.is_whole)
            sizes[{holder.kind, !is_in_both && may_be_in_rest ? "" : holder.name}] += holder.kib;
    }
    return sizes;
}

}  // namespace

Json holders_json(const Account& account) {
    Json holders = Json::array();
    for (const auto& holder : account.holders) {
        auto& item = holders.emplace_back(Json{{"kind", name_of(holder.kind)},
                                               {"name", text_or_null(holder.name)},
                                               {"bytes", holder.kib * 1024}});
        if (holder.count > 0)
            item["count"] = holder.count;
        if (holder.is_estimate)
            item["estimated"] = true;
        if (!holder.module.empty())
            item["module"] = holder.module;
        if (!holder.cgroup.empty())
            item["cgroup"] = holder.cgroup;
        if (!holder.aliases.empty())
            item["aliases"] = holder.aliases;
    }
    return holders;
}

std::string describe_holder(const Holder& holder) {
    constexpr std::size_t max_aliases = 3;
    auto text = holder.name == holder.cgroup ? "" : holder.name;
    if (holder.count > 1)
        text += fmt::format(" ({} processes)", holder.count);
    if (!holder.module.empty() && holder.module != holder.name)
        text += fmt::format(" [{}]", holder.module);
    if (!holder.cgroup.empty())
        text += " in " + owner_of(holder.cgroup).name;
    if (const auto count = holder.aliases.size(); count > 0)
        text += fmt::format(
            ", merged with {}{}",
            fmt::join(
                holder.aliases.begin(),
                holder.aliases.begin() + static_cast<std::ptrdiff_t>(std::min(count, max_aliases)),
                ", "),
            count > max_aliases ? fmt::format(" and {} more", count - max_aliases) : "");
    return std::string(trim(text));
}

std::string headline_of(const Account& account) {
    const auto culprits = culprits_in(account);
    std::string text;
    if (!culprits.empty()) {
        const auto& first = culprits[0];
        const auto who = describe_holder(first);
        text = fmt::format("The largest holder is {}{}, with {}", name_of(first.kind),
                           who.empty() ? "" : ": " + who, kib_text(first.kib));
        text += account.total_kib ? fmt::format(" of {}. ", kib_text(*account.total_kib)) : ". ";
    }
    if (account.is_whole)
        text += fmt::format("{} is free.", kib_text(kib_of(account, HolderKind::free)));
    return std::string(trim(text));
}

Report who_report(const Snapshot& machine, const std::optional<Census>& census) {
    const auto& memory = machine.memory;
    const auto& account = memory.account;
    const auto cgroups = cgroup_records(memory);
    const auto headline = headline_of(account);
    Report report{{{"total_bytes",
                    account.is_whole ? whole_of(account) * 1024 : kib_of(account.holders) * 1024},
                   {"complete", account.is_whole},
                   {"holders", holders_json(account)},
                   {"cgroups", json_of(cgroups)},
                   {"dying_cgroups", or_null(memory.dying_cgroups)},
                   {"page_size", machine.page_size},
                   {"page_size_assumed", machine.page_size_assumed},
                   {"notes", memory.notes}},
                  (headline.empty() ? "" : wrap(headline) + '\n') + holders_table(account)};
    if (!cgroups.empty())
        report.text += "\nBy cgroup, with its page cache and kernel memory:\n" +
                       first_rows(cgroups, max_cgroup_rows);
    if (census)
        add_census(*census, machine.page_size, report);
    report.text += memory.notes.empty() ? "" : "\n";
    for (const auto& note : memory.notes)
        report.text += wrap(note);
    return report;
}

Records holder_changes(const Account& before, const Account& after) {
    if (before.holders.empty() || after.holders.empty() || before.is_whole != after.is_whole)
        return {};
    auto old_sizes = comparable(before, after);
    auto new_sizes = comparable(after, before);
    for (const auto& [key, kib] : new_sizes)
        old_sizes.try_emplace(key);
    const auto least = std::max<std::uint64_t>(whole_of(after) / 1000, 1024);
    std::multimap<double, Record, std::greater<>> by_growth;
    for (const auto& [key, from] : old_sizes) {
        const auto to = new_sizes[key];
        const auto step = std::max(from, to) - std::min(from, to);
        if (step >= least)
            by_growth.insert(
                {static_cast<double>(to) - static_cast<double>(from),
                 {{"kind", "KIND", name_of(key.first)},
                  {"name", "WHO", text_or_null(key.second)},
                  {"before_bytes", "A", from * 1024, kib_text(from)},
                  {"after_bytes", "B", to * 1024, kib_text(to)},
                  {nullptr, "CHANGE", step, (to > from ? "+" : "-") + kib_text(step)}}});
    }
    Records records;
    for (auto& [growth, record] : by_growth)
        records.push_back(std::move(record));
    return records;
}

}  // namespace pagetune
