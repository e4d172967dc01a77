// SPDX-License-Identifier: GPL-2.0-only
#include "model/tunables.hpp"

#include <algorithm>

namespace pagetune {

std::span<const Tunable> tunables() {
    static const std::vector<Tunable> table = {
        {.table = "thp", .key = "enabled", .choices = {"always", "madvise", "never"}},
        {.table = "thp",
         .key = "defrag",
         .choices = {"always", "defer", "defer+madvise", "madvise", "never"}},
        {"sysctl", "vm.min_free_kbytes", 1024, INT32_MAX},
        {"sysctl", "vm.watermark_scale_factor", 1, 3000},
        {"sysctl", "vm.watermark_boost_factor", 0, INT32_MAX},
        {.table = "sysctl", .key = "vm.lowmem_reserve_ratio", .most = INT32_MAX, .is_list = true},
        {"sysctl", "vm.percpu_pagelist_fraction", 0, INT32_MAX},
        {"sysctl", "vm.percpu_pagelist_high_fraction", 0, INT32_MAX},
        {"sysctl", "vm.compact_unevictable_allowed", 0, 1},
        {"sysctl", "vm.compaction_proactiveness", 0, 100},
        {"sysctl", "vm.defrag_mode", 0, 1},
        {.table = "sysctl", .key = "kernel.numa_balancing", .most = 3, .interrupts = true},
    };
    return table;
}

std::string name_of(const Tunable& tunable) {
    return (tunable.table == "thp" ? "thp." : "") + std::string(tunable.key);
}

std::string file_of(const Tunable& tunable, const std::string& proc, const std::string& sys) {
    std::string path(tunable.key);
    std::ranges::replace(path, '.', '/');
    return (tunable.table == "thp" ? sys + "/kernel/mm/transparent_hugepage/" : proc + "/sys/") +
           path;
}

std::string tunable_value(std::string_view file_text) {
    if (const auto chosen = text_after(file_text, "["))
        return printable(chosen->substr(0, chosen->find(']')));
    std::string value;
    for (auto word = take_word(file_text); !word.empty(); word = take_word(file_text))
        value.append(value.empty() ? "" : " ").append(word);
    return printable(value);
}

}  // namespace pagetune
