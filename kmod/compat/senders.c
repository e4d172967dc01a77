// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kprobes.h>

#include "compat/batches.h"
#include "compat/senders.h"
#include "compat/symbols.h"

/* Each kernel has some of these. */
static struct errand {
	const char *name;
	enum pt_errand kind;
	const void *function;
} errands[] = {
	{ "lru_add_drain_per_cpu", PT_MM_AWAITED },
	{ "refresh_vm_stats", PT_MM_AWAITED },
	{ "sync_overcommit_as", PT_MM_AWAITED },
	{ "flush_cpu_slab", PT_MM_AWAITED },
	{ "flush_cpu_sheaves", PT_MM_AWAITED },
	{ "flush_rcu_sheaf", PT_MM_AWAITED },
	{ "drain_local_pages_wq", PT_MM_AWAITED },
	{ "purge_vmap_node", PT_MM_AWAITED },
	{ "vmstat_update", PT_MM },
	{ "drain_local_stock", PT_MM },
	{ "drain_local_memcg_stock", PT_MM },
	{ "drain_local_obj_stock", PT_MM },
	{ "cache_reap", PT_MM },
	{ "invalidate_bh_lru", PT_MM },
	{ "tlb_remove_table_smp_sync", PT_MM },
	{ "flush_tlb_func", PT_MM_TLB_FLUSH },
	{ "flush_tlb_func_remote", PT_MM_TLB_FLUSH },
	{ "do_kernel_range_flush", PT_MM_TLB_FLUSH },
	{ "do_flush_tlb_all", PT_MM_TLB_FLUSH },
	{ "__cpa_flush_tlb", PT_MM_TLB_FLUSH },
	{ "__cpa_flush_all", PT_MM_TLB_FLUSH },
	{ "wq_barrier_func", PT_BARRIER },
};

const char *pt_errands_init(void)
{
	if (pt_variable(errands[0].name))
		return NULL;
	return pt_why_no_symbol("the kernel's drain of the LRU batches was not found");
}

void pt_errands_find(void)
{
	static bool found;
	int i;

	for (i = 0; !found && i < ARRAY_SIZE(errands); i++)
		errands[i].function = pt_variable(errands[i].name);
	found = true;
}

enum pt_errand pt_errand_of(const void *function)
{
	int i;

	for (i = 0; function && i < ARRAY_SIZE(errands); i++)
		if (errands[i].function == function)
			return errands[i].kind;
	return PT_NOT_MM;
}

#if defined(CONFIG_KPROBES) && defined(CONFIG_HAVE_FUNCTION_ARG_ACCESS_API)
#define BROADCAST "smp_call_function_many_cond"

typedef void note_fn(int cpu, void *function);

DEFINE_STATIC_CALL_NULL(pt_note_call, note_fn);

static struct kprobe broadcast;
static void *buffer_heads_test;

/*
 * The kernel has yet to test its condition. One that picks from all CPUs mostly says no, so
 * unless we can test it too, such a call is left to the count of interrupts.
 */
static int on_broadcast(struct kprobe *probe, struct pt_regs *regs)
{
	const struct cpumask *cpus = (void *)regs_get_kernel_argument(regs, 0);
	void *function = (void *)regs_get_kernel_argument(regs, 1);
	void *condition = (void *)regs_get_kernel_argument(regs, 4);
	int cpu;

	for_each_cpu_and(cpu, cpus, cpu_online_mask)
		if (cpu != raw_smp_processor_id() &&
		    (!condition || cpus != cpu_online_mask ||
		     (condition == buffer_heads_test && pt_buffer_heads_cached(cpu))))
			static_call(pt_note_call)(cpu, function);
	return 0;
}

const char *pt_broadcasts_init(void)
{
	return pt_function(BROADCAST) ? NULL : pt_why_no_symbol(BROADCAST " was not found");
}

int pt_broadcasts_attach(note_fn *note_call)
{
	static_call_update(pt_note_call, note_call);
	buffer_heads_test = pt_variable("has_bh_in_lru");
	broadcast = (struct kprobe){ .symbol_name = BROADCAST, .pre_handler = on_broadcast };
	return register_kprobe(&broadcast);
}

void pt_broadcasts_detach(void)
{
	unregister_kprobe(&broadcast);
}
#else
const char *pt_broadcasts_init(void)
{
	return "this kernel has neither tracepoints nor kprobes for the senders of interrupts";
}

int pt_broadcasts_attach(void (*note_call)(int cpu, void *function))
{
	return -EOPNOTSUPP;
}

void pt_broadcasts_detach(void)
{
}
#endif
