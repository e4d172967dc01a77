// SPDX-License-Identifier: GPL-2.0-only
#include "doctor/errands.hpp"

#include <algorithm>

namespace pagetune {
namespace {

struct KnownErrand {
    std::vector<std::string_view> functions;
    Errand errand;
};

const std::vector<KnownErrand>& known_errands() {
    static const std::vector<KnownErrand> known = {
        {{"lru_add_drain_per_cpu"},
         {"The sender needs every page on its LRU list, and this CPU had some in a batch. fadvise, "
          "move_pages, THP collapse, compaction and drop_caches all do that, and wait for it.",
          "pagetune shield on --give-way"}},
        {{"vmstat_update"},
         {"The kernel collects this CPU's changes to the counters of /proc/vmstat.",
          "pagetune shield on; from Linux 7.0, also boot with isolcpus=domain"}},
        {{"refresh_vm_stats"},
         {"The sender read or wrote vm.stat_refresh, as sysctl -a does. That visits every CPU, and "
          "waits for it.",
          "leave vm.stat_refresh alone; pagetune shield on --give-way ends a hang"}},
        {{"sync_overcommit_as"},
         {"The sender set vm.overcommit_memory to 2. That visits every CPU, and waits for it.",
          "set it at boot; pagetune shield on --give-way ends a hang"}},
        {{"flush_cpu_slab", "flush_cpu_sheaves", "flush_rcu_sheaf"},
         {"The sender shrank or destroyed a slab cache, and waits for this CPU to give up its "
          "share.",
          "unload no modules and shrink no caches meanwhile; pagetune shield on --give-way ends a "
          "hang"}},
        {{"drain_local_stock", "drain_local_memcg_stock", "drain_local_obj_stock"},
         {"A memory cgroup hit or lowered its limit, or was removed, and this CPU had cached some "
          "of its charge.",
          "give the task a cgroup of its own, with no limit that it can reach"}},
        {{"drain_local_pages_wq"},
         {"The sender needs the free pages on this CPU's lists, and waits for them.",
          "pagetune bypass on --cpus isolated"}},
        {{"purge_vmap_node"},
         {"The kernel gives back address space that vfree has left, and waits for it.",
          "free less vmalloc memory; pagetune shield on --give-way ends a hang"}},
        {{"invalidate_bh_lru"},
         {"The sender invalidated a block device, and this CPU had cached buffer heads.",
          "pagetune shield on"}},
        {{"tlb_remove_table_smp_sync"},
         {"The sender collapsed small pages into a huge one, or freed a page table. That "
          "interrupts "
          "every CPU.",
          "set transparent_hugepage/enabled to never, and let nothing call MADV_COLLAPSE"}},
        {{"flush_tlb_func", "flush_tlb_func_remote"},
         {"A page of the task here was moved, reclaimed or unmapped, so its TLB was flushed.",
          "call mlockall, set vm.compact_unevictable_allowed=0 and kernel.numa_balancing=0, and "
          "unmap nothing from the task's other threads"}},
        {{"do_kernel_range_flush", "do_flush_tlb_all", "__cpa_flush_tlb", "__cpa_flush_all"},
         {"The kernel changed its own mappings, as after vfree or when a huge page pool is "
          "resized. "
          "That flushes every CPU's TLB. A kworker may be named in place of whoever freed.",
          "size the pools, and load modules and BPF programs, before the task starts"}},
        {{"pagetune_kick", "pagetune_fence"},
         {"The shield has the task empty a batch that needs interrupts on, or give way.", ""}},
        {{"do_sync_core"},
         {"The kernel patched its own code, for a tracer, a hook or a static key.",
          "attach tracers and hooks at boot"}},
        {{"nohz_full_kick_func"}, {"The tick was restarted, as for a second task or a timer.", ""}},
        {{"sched_ttwu_pending"}, {"A task was woken on this CPU.", ""}},
    };
    return known;
}

}  // namespace

Errand explain_errand(const Sent& sent) {
    // A module's function is followed by its name, and a compiler's copy by a suffix.
    const auto name = sent.function.substr(0, sent.function.find_first_of(" ."));
    for (const auto& known : known_errands())
        if (std::ranges::count(known.functions, name) > 0)
            return known.errand;
    if (sent.kind.empty())
        return {"There were more senders than the module has room for.",
                "watch for a shorter time"};
    if (sent.kind == "reschedule")
        return {"Another task became ready to run on this CPU.", ""};
    return {sent.by_mm ? "Housekeeping of memory management." : "", ""};
}

}  // namespace pagetune
