// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <linux/workqueue.h>

#include "compat/batches.h"
#include "compat/btf.h"
#include "compat/pageset.h"
#include "compat/prototypes.h"
#include "compat/symbols.h"

#define MAX_BATCHES	8

typedef bool cpu_test_fn(int cpu);
typedef bool cpu_cond_fn(int cpu, void *unused);
typedef void flush_fn(void);
typedef void work_fn(struct work_struct *unused);

DEFINE_STATIC_CALL_NULL(pt_need_mlock_drain, cpu_test_fn);
DEFINE_STATIC_CALL_NULL(pt_has_bh_in_lru, cpu_cond_fn);
DEFINE_STATIC_CALL_NULL(pt_lru_add_drain, flush_fn);
DEFINE_STATIC_CALL_NULL(pt_lru_drain_work, work_fn);

static bool has_buffer_heads;
/*
 * Per-CPU addresses: of each batch's count, of the kernel's drain work, and of bh_lrus. The counts
 * past nr_counts repeat the first.
 */
static unsigned long counts[MAX_BATCHES], drain_work, buffer_heads;
static int nr_counts;

const char *pt_batches_init(void)
{
	if (!IS_ENABLED(CONFIG_SMP))
		return "the kernel is for one CPU (CONFIG_SMP)";
	if (!PT_PAGESET_HAS_LOCK ||
	    !(pt_bind(pt_need_mlock_drain, "need_mlock_drain") ||
	      pt_bind(pt_need_mlock_drain, "need_mlock_page_drain")))
		return "this kernel batches pages for the LRU lists in no way that we know";

	/* A kernel can be built without them. */
	has_buffer_heads = pt_bind(pt_has_bh_in_lru, "has_bh_in_lru");
	return pt_prototype_mismatch("has_bh_in_lru");
}

/* The variable's struct has the same name, and must hold only batches and their locks. */
static bool add_batches(const char *name, unsigned long variable, int count_offset)
{
	u32 id = pt_btf_struct(name);
	struct pt_btf_member member;
	int i;

	for (i = 0; pt_btf_member(id, i, &member); i++) {
		if (str_has_prefix(member.name, "lock"))
			continue;
		if (strcmp(member.type, "folio_batch") || nr_counts == MAX_BATCHES)
			return false;
		counts[nr_counts++] = variable + member.offset + count_offset;
	}
	return i > 0;
}

/* Its first slot tells all: bh_lru_install() fills that, and all are emptied together. */
static unsigned long find_buffer_heads(void)
{
	struct pt_btf_member first, second;
	u32 id = pt_btf_struct("bh_lru");

	if (!pt_btf_member(id, 0, &first) || strcmp(first.name, "bhs") ||
	    pt_btf_member(id, 1, &second))
		return 0;
	return (unsigned long)pt_variable("bh_lrus");
}

const char *pt_batches_layout_init(void)
{
	unsigned long batches, rotated;
	int count_offset;

	if (pt_prototypes_unchecked())
		return pt_prototypes_unchecked();

	batches = (unsigned long)pt_variable("cpu_fbatches");
	rotated = (unsigned long)pt_variable("lru_rotate");
	drain_work = (unsigned long)pt_variable("lru_add_drain_work");
	if (!batches || !drain_work)
		return "the LRU batches were not found (CONFIG_KALLSYMS_ALL)";

	count_offset = pt_btf_offset(pt_btf_struct("folio_batch"), "nr", "i1");
	if (count_offset < 0 || !add_batches("cpu_fbatches", batches, count_offset) ||
	    (rotated && !add_batches("lru_rotate", rotated, count_offset)))
		return "the LRU batches have a layout that we do not know";
	memset_l(counts + nr_counts, counts[0], MAX_BATCHES - nr_counts);
	buffer_heads = find_buffer_heads();
	return NULL;
}

const char *pt_batches_flush_init(void)
{
	if (pt_bind(pt_lru_add_drain, "lru_add_drain") &&
	    pt_bind(pt_lru_drain_work, "lru_add_drain_per_cpu"))
		return NULL;
	return pt_why_no_symbol("the functions that empty a CPU's batches were not found");
}

bool pt_mlock_batched(int cpu)
{
	return static_call(pt_need_mlock_drain)(cpu);
}

bool pt_buffer_heads_cached(int cpu)
{
	return has_buffer_heads && static_call(pt_has_bh_in_lru)(cpu, NULL);
}

unsigned int pt_batched_folios(int cpu)
{
	unsigned int folios = 0;
	int i;

	for (i = 0; i < nr_counts; i++)
		folios += READ_ONCE(*per_cpu_ptr((u8 __percpu *)counts[i], cpu));
	return folios;
}

/* A shielded CPU asks this at each system call, so it calls as little as it can. */
bool pt_nothing_batched(void)
{
	u8 folios = 0;
	int i;

	if (!buffer_heads)
		return false;
#pragma GCC unroll 8
	for (i = 0; i < MAX_BATCHES; i++)
		folios |= __this_cpu_read(*(u8 __percpu *)counts[i]);
	return !folios && !__this_cpu_read(*(unsigned long __percpu *)buffer_heads) &&
	       !static_call(pt_need_mlock_drain)(smp_processor_id());
}

bool pt_lru_drain_queued(int cpu)
{
	return work_pending(per_cpu_ptr((struct work_struct __percpu *)drain_work, cpu));
}

void pt_flush_batches(void)
{
	static_call(pt_lru_drain_work)(NULL);
}

void pt_flush_lru_batches(void)
{
	static_call(pt_lru_add_drain)();
}
