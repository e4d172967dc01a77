// SPDX-License-Identifier: GPL-2.0-only
#include "system/available.hpp"

#include "base/text.hpp"
#include "system/cpus.hpp"

namespace pagetune {
namespace {

std::uint64_t meminfo_bytes(const Path& meminfo, std::string_view field) {
    const auto text = read_file(meminfo);
    auto rest = trim(text_after(text, field).value_or(""));
    return take_digits(rest).value_or(0) * 1024;
}

}  // namespace

// si_mem_available() leaves out the per-CPU lists, and the kernel has no such figure for a node.
std::vector<AvailableMemory> read_available(const Host& host) {
    Survey survey{read_host(host, Detail::pagesets, Zones::required)};
    const auto& machine = survey.machine;
    std::vector<AvailableMemory> memories = {
        {std::nullopt, managed_pages(machine) * machine.page_size,
         meminfo_bytes(host.proc / "meminfo", "MemAvailable:") +
             cached_pages(machine) * machine.page_size}};
    for (const auto& [node, folder] : node_folders(host.sys, host.files)) {
        survey.cache_pages[node] = read_cache_pages(host, node);
        AvailableMemory memory{node, 0,
                               room_for(survey, node, machine.page_size) * machine.page_size +
                                   meminfo_bytes(folder / "meminfo", "SReclaimable:")};
        for (const auto& zone : machine.zones)
            if (zone.node == node) {
                memory.total += zone.managed_pages * machine.page_size;
                memory.available += cached_pages(zone) * machine.page_size;
            }
        memories.push_back(memory);
    }
    return memories;
}

}  // namespace pagetune
