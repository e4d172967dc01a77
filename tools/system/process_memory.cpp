// SPDX-License-Identifier: GPL-2.0-only
#include "system/process_memory.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "base/units.hpp"
#include "parse/holder_tables.hpp"
#include "system/cgroups.hpp"
#include "system/process_table.hpp"

namespace pagetune {
namespace {

// Only the largest groups are worth more than one file for each process.
constexpr std::size_t groups_looked_into = 20;
constexpr std::size_t members_looked_into = 4;

struct Member {
    std::uint64_t kib = 0;
    std::uint32_t pid = 0;
};

struct Namesakes {
    std::vector<Member> members;
    std::uint64_t kib = 0;
    std::uint64_t tables_kib = 0;
};

std::string file_of(const Path& proc, std::uint32_t pid, const char* name) {
    return read_value(proc / std::to_string(pid) / name).value_or("");
}

// The largest, the smallest, and some between.
std::vector<Member> some_of(std::vector<Member> members) {
    std::ranges::sort(members, std::greater(), &Member::kib);
    if (members.size() <= members_looked_into)
        return members;
    std::vector<Member> some;
    for (std::size_t each = 0; each < members_looked_into; each++)
        some.push_back(members[each * (members.size() - 1) / (members_looked_into - 1)]);
    return some;
}

// Empty unless they all seem to be in one.
std::string cgroup_of(const Path& proc, const std::vector<Member>& members) {
    std::set<std::string> cgroups;
    for (const auto& member : members)
        cgroups.insert(memory_cgroup_in(file_of(proc, member.pid, "cgroup")));
    return cgroups.size() == 1 ? *cgroups.begin() : "";
}

// smaps_rollup walks the page tables, and divides each page among those who map it.
void discount_shared(const Path& proc, const std::vector<Member>& members, Holder& holder) {
    std::uint64_t resident = 0;
    std::uint64_t own = 0;
    for (const auto& member : members)
        if (const auto kib = number_after(file_of(proc, member.pid, "smaps_rollup"), "Pss_Anon:")) {
            resident += member.kib;
            own += *kib;
        }
    if (own >= resident)
        return;
    holder.kib = static_cast<std::uint64_t>(static_cast<double>(holder.kib) * ratio(own, resident));
    holder.is_estimate = members.size() < holder.count;
}

}  // namespace

std::vector<Holder> read_process_memory(const Path& proc,
                                        std::optional<std::uint64_t> anonymous_kib) {
    std::map<std::string, Namesakes> by_name;
    for (const auto pid : numbered_folders(proc)) {
        const auto status = file_of(proc, pid, "status");
        const auto kib = number_after(status, "RssAnon:");
        const auto name = text_after(status, "Name:\t").value_or("");
        if (!kib)
            continue;
        auto& group = by_name[printable(name.substr(0, name.find('\n')))];
        group.members.push_back({*kib, pid});
        group.kib += *kib;
        group.tables_kib += number_after(status, "VmPTE:").value_or(0);
    }

    std::vector<Holder> holders;
    holders.reserve(2 * by_name.size());
    for (const auto& [name, group] : by_name)
        holders.push_back({HolderKind::processes, name, group.kib, group.members.size()});
    std::ranges::stable_sort(holders, std::greater(), &Holder::kib);
    const auto sum = kib_of(holders);
    for (auto& holder : std::span(holders).first(std::min(holders.size(), groups_looked_into))) {
        const auto members = some_of(by_name[holder.name].members);
        holder.cgroup = cgroup_of(proc, members);
        if (sum - sum / 20 > anonymous_kib.value_or(sum))
            discount_shared(proc, members, holder);
    }
    for (const auto& [name, group] : by_name)
        holders.push_back({HolderKind::page_tables, name, group.tables_kib, group.members.size()});
    return holders;
}

}  // namespace pagetune
