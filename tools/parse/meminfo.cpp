// SPDX-License-Identifier: GPL-2.0-only
#include "parse/meminfo.hpp"

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "parse/lines.hpp"

namespace pagetune {
namespace {

constexpr std::string_view known_fields =
    "MemTotal MemFree MemAvailable Buffers Cached Active(anon) Inactive(anon) Active(file) "
    "Inactive(file) Unevictable Zswap AnonPages Shmem KReclaimable Slab SReclaimable SUnreclaim "
    "KernelStack ShadowCallStack PageTables SecPageTables VmallocUsed VmallocChunk Percpu "
    "HardwareCorrupted Balloon GPUActive GPUReclaim HugePages_Total HugePages_Free HugePages_Rsvd "
    "HugePages_Surp Hugepagesize Hugetlb DirectMap4k DirectMap2M DirectMap4M DirectMap1G";

// A line that was cut lacks its unit.
Counters fields_in(std::string_view text) {
    Counters fields;
    for (auto line : split(text, '\n')) {
        const auto name = meminfo_key(line);
        line.remove_prefix(name ? line.find(':') + 1 : line.size());
        const auto value = to_number(take_word(line));
        if (name && value && trim(line) == (name->starts_with("HugePages_") ? "" : "kB") &&
            (*value <= max_pages || name == "VmallocChunk"))
            fields.emplace(*name, *value);
    }
    return fields;
}

}  // namespace

std::optional<std::string_view> meminfo_key(std::string_view line) {
    static const auto names = split(known_fields, ' ');
    line = trim(line);
    const auto name = line.substr(0, line.find(':'));
    return name.size() < line.size() && std::ranges::find(names, name) != names.end()
               ? std::optional(name)
               : std::nullopt;
}

Meminfo parse_meminfo(std::string_view text) {
    Meminfo meminfo{fields_in(text)};
    const auto field = [&](const char* name) { return find_counter(meminfo.fields, name); };
    const auto kib = field("Hugepagesize").value_or(0);
    const auto total = field("HugePages_Total");
    const auto free = field("HugePages_Free");
    const auto surplus = field("HugePages_Surp");
    if (!std::has_single_bit(kib) || !total || !free || !surplus)
        return meminfo;
    meminfo.pool = {{}, kib * 1024, *total, *free, *surplus, field("HugePages_Rsvd")};
    meminfo.has_other_pools = field("Hugetlb").value_or(0) / kib > *total;
    return meminfo;
}

}  // namespace pagetune
