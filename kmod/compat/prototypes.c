// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kernel.h>
#include <linux/moduleparam.h>
#include <linux/string.h>

#include "compat/prototypes.h"

#define TRACE_PREFIX	"btf_trace_"
#define MISMATCH	" has another prototype in this kernel"

/*
 * As pt_btf_describe() writes it. One that is left open admits any further arguments, and one
 * that starts with its bracket any result.
 */
#define FUNCTION(name, text)	{ name, name, text, name MISMATCH }
#define TRACEPOINT(name, text)	{ name, TRACE_PREFIX name, "void(void*" text, name MISMATCH }

static struct prototype {
	const char *name;
	const char *btf_name;
	const char *text;
	const char *mismatch;
	bool differs;
} prototypes[] = {
	FUNCTION("kallsyms_lookup_name", "i8(i1*)"),
	FUNCTION("drain_zone_pages", "void(zone*,per_cpu_pages*)"),
	FUNCTION("drain_pages_zone", "void(i4,zone*)"),
	FUNCTION("drain_local_pages", "void(zone*)"),
	FUNCTION("setup_per_zone_wmarks", "void()"),
	FUNCTION("zone_pcp_update", "void(zone*)"),
	FUNCTION("zone_pcp_disable", "void(zone*)"),
	FUNCTION("zone_pcp_enable", "void(zone*)"),
	FUNCTION("get_online_mems", "void()"),
	FUNCTION("put_online_mems", "void()"),
	FUNCTION("clear_huge_page", "void(page*,i8,i4)"),
	FUNCTION("folio_zero_user", "void(folio*,i8)"),
	FUNCTION("ftrace_ops_test", "i4(ftrace_ops*,i8,void*)"),
	FUNCTION("pv_is_native_spin_unlock", "i1()"),
	FUNCTION("lru_add_drain", "void()"),
	FUNCTION("lru_add_drain_per_cpu", "void(work_struct*)"),
	FUNCTION("need_mlock_drain", "i1(i4)"),
	FUNCTION("need_mlock_page_drain", "i1(i4)"),
	FUNCTION("has_bh_in_lru", "i1(i4,void*)"),
	FUNCTION("task_work_add", "i4(task_struct*,callback_head*,i4)"),
	FUNCTION("task_work_cancel_match", "callback_head*(task_struct*,*,void*)"),
	FUNCTION("irq_work_queue_on", "i1(irq_work*,i4)"),
	FUNCTION("current_is_workqueue_rescuer", "i1()"),
	FUNCTION("smp_call_function_many_cond", "void(cpumask*,*,void*"),
	FUNCTION("lru_add_drain_all", "void()"),
	FUNCTION("ftrace_is_dead", "i4()"),
	FUNCTION("free_huge_page", "void(page*)"),
	FUNCTION("free_huge_folio", "void(folio*)"),
	FUNCTION("find_vmap_area", "vmap_area*(i8)"),
	FUNCTION("__module_address", "module*(i8)"),
	FUNCTION("page_offline_freeze", "void()"),
	FUNCTION("page_offline_thaw", "void()"),
	FUNCTION("get_pfnblock_flags_mask", "i8(page*,i8,i8)"),
	FUNCTION("get_pfnblock_migratetype", "i4(page*,i8)"),
	FUNCTION("set_pageblock_migratetype", "void(page*,i4)"),
	FUNCTION("init_pageblock_migratetype", "void(page*,i4,i1)"),
	FUNCTION("move_freepages_block", "i4(zone*,page*,i4,i4*)"),
	FUNCTION("folio_isolate_lru", "(folio*)"),
	FUNCTION("migrate_pages", "i4(list_head*,*,*,i8,i4,i4,i4*)"),
	FUNCTION("reclaim_pages", "i8(list_head*"),
	FUNCTION("putback_movable_pages", "void(list_head*)"),
	TRACEPOINT("mm_page_alloc", ",page*,i4,i4"),
	TRACEPOINT("mm_page_alloc_zone_locked", ",page*,i4,i4"),
	TRACEPOINT("mm_page_alloc_extfrag", ",page*,i4,i4,i4,i4"),
	TRACEPOINT("user_enter", ""),
	TRACEPOINT("workqueue_queue_work", ",i4,pool_workqueue*,work_struct*"),
	TRACEPOINT("workqueue_execute_start", ",work_struct*"),
	TRACEPOINT("csd_queue_cpu", ",i4,i8,*"),
	TRACEPOINT("ipi_send_cpu", ",i4,i8,void*"),
	TRACEPOINT("contention_begin", ",void*,i4"),
	TRACEPOINT("contention_end", ",void*"),
	TRACEPOINT("mm_compaction_try_to_compact_pages", ""),
	TRACEPOINT("mm_compaction_begin", ""),
	TRACEPOINT("mm_compaction_finished", ",zone*,i4"),
	TRACEPOINT("mm_compaction_isolate_migratepages", ",i8,i8,i8"),
	TRACEPOINT("mm_compaction_end", ""),
	TRACEPOINT("mm_vmscan_direct_reclaim_begin", ",i4,i4"),
	TRACEPOINT("mm_vmscan_direct_reclaim_end", ""),
	TRACEPOINT("mm_vmscan_node_reclaim_begin", ",i4,i4,i4"),
	TRACEPOINT("mm_vmscan_node_reclaim_end", ""),
	TRACEPOINT("mm_vmscan_memcg_reclaim_begin", ""),
	TRACEPOINT("mm_vmscan_memcg_reclaim_end", ""),
	TRACEPOINT("mm_vmscan_throttled", ",i4,i4,i4"),
	TRACEPOINT("timer_start", ",timer_list*"),
	TRACEPOINT("timer_cancel", ",timer_list*"),
};

static char *spoil_prototype = "";
module_param(spoil_prototype, charp, 0444);
MODULE_PARM_DESC(spoil_prototype, "for testing: expect this function or tracepoint to take a page");

static const char *unchecked;

static void compare(struct prototype *prototype, u32 id)
{
	const char *expected = strcmp(spoil_prototype, prototype->name) ? prototype->text :
			       "void(page*)";
	size_t length = strlen(expected);
	char text[128];
	const char *found;

	pt_btf_describe(id, text, sizeof(text));
	found = *expected == '(' ? strchrnul(text, '(') : text;
	if (strncmp(found, expected, length) || !strchr(",)", found[length]))
		prototype->differs = true;
}

void pt_prototypes_check(struct pt_btf_functions functions)
{
	const char *name;
	u32 id = 0;
	int i;

	unchecked = pt_btf_init(functions);
	while (!unchecked && (name = pt_btf_next_name(&id)))
		for (i = 0; i < ARRAY_SIZE(prototypes); i++)
			if (*name == *prototypes[i].btf_name &&
			    !strcmp(name, prototypes[i].btf_name))
				compare(&prototypes[i], id);
}

const char *pt_prototypes_unchecked(void)
{
	return unchecked;
}

const char *pt_prototype_mismatch(const char *name)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(prototypes); i++)
		if (!strcmp(name, prototypes[i].name))
			return prototypes[i].differs ? prototypes[i].mismatch : NULL;
	return "the module lacks the prototype of a function that it needs";
}
