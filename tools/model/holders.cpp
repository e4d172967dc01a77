// SPDX-License-Identifier: GPL-2.0-only
#include "model/holders.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/units.hpp"

namespace pagetune {

const char* name_of(HolderKind kind) {
    return holder_kind_names.at(static_cast<std::size_t>(kind));
}

bool is_kernels(HolderKind kind) {
    using enum HolderKind;
    return kind == slab || kind == vmalloc || kind == driver || kind == kernel ||
           kind == unaccounted;
}

std::uint64_t kib_of(const Account& account, HolderKind kind) {
    std::uint64_t sum = 0;
    for (const auto& holder : account.holders)
        sum += holder.kind == kind ? holder.kib : 0;
    return sum;
}

std::uint64_t kib_of(const std::vector<Holder>& holders) {
    std::uint64_t sum = 0;
    for (const auto& holder : holders)
        sum += holder.kib;
    return sum;
}

std::vector<Holder> merged(std::vector<Holder> holders) {
    const auto identity = [](const Holder& holder) {
        return std::tie(holder.kind, holder.name, holder.module, holder.cgroup);
    };
    std::ranges::stable_sort(holders, {}, identity);
    std::vector<Holder> distinct;
    for (auto& holder : holders)
        if (distinct.empty() || identity(distinct.back()) != identity(holder)) {
            distinct.push_back(std::move(holder));
        } else {
            distinct.back().kib += holder.kib;
            distinct.back().is_estimate |= holder.is_estimate && holder.kib > 0;
        }
    std::ranges::stable_sort(distinct, std::greater(), &Holder::kib);
    return distinct;
}

void scale_to(std::vector<Holder>& holders, std::uint64_t kib) {
    const auto factor = ratio(kib, kib_of(holders));
    for (auto& holder : holders)
        holder.kib = static_cast<std::uint64_t>(static_cast<double>(holder.kib) * factor);
}

void name_part(Account& account, HolderKind from, Holder part) {
    const auto rest = std::ranges::find_if(account.holders, [&](const Holder& holder) {
        return holder.kind == from && holder.name.empty();
    });
    if (rest == account.holders.end())
        return;
    part.kib = std::min(part.kib, rest->kib);
    rest->kib -= part.kib;
    account.holders.push_back(std::move(part));
}

void sort_holders(Account& account) {
    std::erase_if(account.holders, [](const Holder& holder) { return holder.kib == 0; });
    std::ranges::stable_sort(account.holders, std::greater(), &Holder::kib);
}

std::vector<Holder> culprits_in(const Account& account) {
    std::map<HolderKind, std::vector<const Holder*>> by_kind;
    for (const auto& holder : account.holders)
        if (holder.kind != HolderKind::free && holder.kind != HolderKind::per_cpu_lists)
            by_kind[holder.kind].push_back(&holder);

    std::vector<Holder> culprits;
    for (const auto& [kind, holders] : by_kind) {
        const auto total = kib_of(account, kind);
        const auto* largest = holders.front();
        if (largest->name.empty() || largest->kib < total / 3)
            culprits.push_back({.kind = kind,
                                .kib = total,
                                .is_estimate = holders.size() == 1 && largest->is_estimate});
        else
            for (const auto* holder : holders)
                culprits.push_back(*holder);
    }
    std::ranges::stable_sort(culprits, std::greater(), &Holder::kib);
    return culprits;
}

}  // namespace pagetune
