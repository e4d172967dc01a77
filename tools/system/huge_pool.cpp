// SPDX-License-Identifier: GPL-2.0-only
#include "system/huge_pool.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "base/text.hpp"
#include "system/output.hpp"

namespace pagetune {
namespace {

Path pool_file(const Host& host, Id node, unsigned order) {
    const auto size = fmt::format("hugepages/hugepages-{}kB/nr_hugepages",
                                  (std::uint64_t{1} << order) * getpagesize() / 1024);
    const Path of_node = host.sys / fmt::format("devices/system/node/node{}", node);
    return (path_exists(of_node) ? of_node : host.sys / "kernel/mm") / size;
}

}  // namespace

bool has_huge_pool(const Host& host, Id node, unsigned order) {
    return path_exists(pool_file(host, node, order));
}

std::uint64_t grow_huge_pool(const Host& host, Id node, unsigned order, std::uint64_t count) {
    const auto file = pool_file(host, node, order);
    const auto pool = [&] { return to_number(read_value(file).value_or("")).value_or(0); };
    const auto before = pool();
    write_value(file, fmt::to_string(before + count));
    return std::max(pool(), before) - before;
}

}  // namespace pagetune
