// SPDX-License-Identifier: GPL-2.0-only
#include "system/huge_pool.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "model/pool.hpp"
#include "system/cpus.hpp"
#include "system/mempolicy.hpp"
#include "system/output.hpp"

namespace pagetune {
namespace {

// With no node, the whole machine's.
Path pool_folder(const Path& sys, std::optional<Id> node, std::uint64_t size) {
    const auto nodes = sys / "devices/system/node";
    return (node && path_exists(nodes) ? nodes / fmt::format("node{}", *node) : sys / "kernel/mm") /
           fmt::format("hugepages/hugepages-{}kB", size / 1024);
}

std::optional<HugePool> pool_in(const Tree& files, const Path& folder, std::optional<Id> node) {
    const auto count = [&](const char* name) {
        return to_number(files.value(folder / name).value_or(""));
    };
    const auto name = folder.filename().string();
    auto rest = text_after(name, "hugepages-").value_or("");
    const auto size = take_digits(rest).value_or(0) * 1024;
    const auto total = count("nr_hugepages");
    const auto free = count("free_hugepages");
    const auto surplus = count("surplus_hugepages");
    if (!std::has_single_bit(size) || !total || !free || !surplus)
        return std::nullopt;
    return HugePool{node, size, *total, *free, *surplus, count("resv_hugepages")};
}

}  // namespace

std::vector<HugePool> read_pools(const Path& sys, const Tree& files) {
    std::vector<HugePool> pools;
    const auto add = [&](const Path& parent, std::optional<Id> node) {
        for (const auto& folder : files.subfolders(parent / "hugepages"))
            if (const auto pool = pool_in(files, folder, node))
                pools.push_back(*pool);
    };
    add(sys / "kernel/mm", std::nullopt);
    for (const auto& [node, folder] : node_folders(sys, files))
        add(folder, node);
    std::ranges::sort(pools, {},
                      [](const HugePool& pool) { return std::pair(pool.node, pool.size); });
    return pools;
}

std::optional<HugePool> read_pool(const Path& sys, Id node, std::uint64_t size) {
    return pool_in({}, pool_folder(sys, node, size), node);
}

// set_max_huge_pages() of 6.1 adds the other nodes' surplus pages to what a node's own file is
// given. nr_hugepages_mempolicy takes the whole machine's count, and acts on the policy's nodes.
void resize_pool(const Path& sys, Id node, std::uint64_t size, std::uint64_t pages) {
    const auto folder = pool_folder(sys, std::nullopt, size);
    const auto all = pool_in({}, folder, std::nullopt).value_or(HugePool());
    const auto own = read_pool(sys, node, size).value_or(HugePool());
    if (all.surplus > own.surplus)
        if (const PreferredNode policy(node); policy.is_set()) {
            const auto elsewhere =
                std::max(lasting_pages(all), lasting_pages(own)) - lasting_pages(own);
            write_value(folder / "nr_hugepages_mempolicy", fmt::to_string(elsewhere + pages));
            return;
        }
    write_value(pool_folder(sys, node, size) / "nr_hugepages", fmt::to_string(pages));
}

std::uint64_t grow_pool(const Path& sys, Id node, std::uint64_t size, std::uint64_t count) {
    const auto pages = [&] {
        return lasting_pages(read_pool(sys, node, size).value_or(HugePool()));
    };
    const auto before = pages();
    resize_pool(sys, node, size, before + count);
    return std::max(pages(), before) - before;
}

bool has_hugetlb_cma(const Path& proc) {
    return contains(read_value(proc / "cmdline").value_or(""), "hugetlb_cma=");
}

}  // namespace pagetune
