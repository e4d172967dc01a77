// SPDX-License-Identifier: GPL-2.0-only
// What the kernel's log says about one failure, or one dump of its memory.
#pragma once

#include "model/snapshot.hpp"

namespace pagetune {

enum class ReportKind { allocation_failure, oom_kill, cgroup_oom, cma_failure, sysrq, memory_dump };

struct FreeBlocks {
    std::uint64_t count = 0;
    std::string types;  // such as UME; empty on kernels that print none
};

struct DumpedZone {
    Id node = 0;
    std::string name;
    Counters kib;                        // from its line, by the kernel's names
    std::vector<std::uint64_t> reserve;  // lowmem_reserve[], in pages
    std::vector<FreeBlocks> blocks;      // by order; empty unless they add up to their total
    std::uint64_t listed_pages = 0;      // from the lines for each CPU, before Linux 4.1
};

// From "Mem-Info:" on.
struct MemoryDump {
    Counters pages;  // the machine's totals
    std::map<Id, Counters> nodes_kib;
    std::vector<DumpedZone> zones;
    std::uint64_t pool_kib = 0;
    std::uint64_t pool_free_kib = 0;
    std::uint64_t pool_page_kib = 0;  // of the pool with free pages
    std::optional<std::uint64_t> swap_kib;
    std::optional<std::uint64_t> page_kib;  // from the free lists
    bool past_zones = false;                // a line that follows the last zone's was seen
};

struct AskedFor {
    std::optional<unsigned> order;
    std::optional<std::uint64_t> flags;
    std::string flag_names;
    bool is_bound = false;  // to some nodes, by the OOM killer's own account
    bool prints_nodemask = false;
    std::optional<IdList> nodemask;
    std::optional<IdList> mems_allowed;
};

struct Victim {
    std::uint64_t pid = 0;
    std::string name;
    std::optional<std::uint64_t> resident_kib;
};

struct CgroupLimit {
    std::string path;
    bool is_v1 = false;
    std::optional<std::uint64_t> usage_kib;
    std::optional<std::uint64_t> limit_kib;
};

// In pages.
struct CmaRequest {
    std::optional<std::uint64_t> wanted;
    std::optional<std::uint64_t> error;
    std::optional<std::uint64_t> free;
    std::optional<std::uint64_t> total;
};

struct MemoryReport {
    ReportKind kind = ReportKind::memory_dump;
    std::string file;
    std::uint64_t line = 0;
    std::string time;  // as the log writes it
    std::string task;
    bool by_hand = false;                   // sysrq-f
    std::optional<std::string> of_vmalloc;  // its own words, in place of an order
    AskedFor asked;
    MemoryDump dump;
    std::optional<Victim> victim;
    CgroupLimit cgroup;
    CmaRequest cma;
};

const char* name_of(ReportKind kind);
bool is_failure(ReportKind kind);

// A figure of a zone's line, or 0.
std::uint64_t kib_of(const DumpedZone& zone, std::string_view name);
std::uint64_t sum_of_zones(const MemoryDump& dump, std::string_view name);

// From the free lists, or from figures that stand both in pages and in kB.
std::optional<std::uint64_t> find_page_kib(const MemoryDump& dump);

// Where a machine's memory was, in KiB and the largest first. Empty without the totals.
std::vector<std::pair<std::string_view, std::uint64_t>> uses_of(const MemoryDump& dump,
                                                                std::uint64_t page_kib);

}  // namespace pagetune
