// SPDX-License-Identifier: GPL-2.0-only
/*
 * One page frame in each GROUP is watched, and has a slot. Every allocation that covers it writes
 * the slot: one unmovable allocation in ODDS with its site, and all others with 0. A census counts
 * the slots whose frames are in use. So frees need no hook, a split page keeps its sample, and
 * nothing is written to struct page, where a tag would be read by NUMA balancing.
 */
#include <linux/hash.h>
#include <linux/memory_hotplug.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat/bulk.h"
#include "compat/shims.h"
#include "compat/tracing.h"
#include "core/zones.h"
#include "owners/lockdown.h"
#include "owners/trace.h"

#define GROUP_ORDER	4
#define GROUP		BIT(GROUP_ORDER)
#define ODDS		(PAGETUNE_TRACE_PERIOD / GROUP)
#define CHUNK_SLOTS	2048UL
#define CHUNK_PAGES	(CHUNK_SLOTS * GROUP)

static DEFINE_MUTEX(trace_lock);
static DEFINE_PER_CPU(int, countdown);
static struct pt_feature feature = { .name = "trace" };

/* By page frame. A chunk exists only where there was memory when the hook was attached. */
static u16 **chunks;
static unsigned long nr_chunks;
/* Not 0 while the tables may be read under RCU. */
static u64 attached_at;

/* Hashed, so that no pattern of allocations falls into step with it. */
static u32 watched_offset(unsigned long pfn)
{
	return hash_32(pfn >> GROUP_ORDER, GROUP_ORDER);
}

static u16 *slot_of(unsigned long pfn)
{
	u16 *chunk = pfn / CHUNK_PAGES < nr_chunks ? chunks[pfn / CHUNK_PAGES] : NULL;

	return chunk ? &chunk[pfn / GROUP % CHUNK_SLOTS] : NULL;
}

static int draw_countdown(u64 seed)
{
	return 1 + hash_64(local_clock() + seed, 32) % (2 * ODDS - 1);
}

static bool is_due(unsigned long pfn)
{
	if (likely(this_cpu_dec_return(countdown) > 0))
		return false;
	this_cpu_write(countdown, draw_countdown(pfn));
	return true;
}

/* The allocator has given these frames to us alone, so nobody else writes their slots. */
static noinline void write_slots(unsigned long caller, unsigned long pfn, unsigned int order,
				 gfp_t gfp)
{
	unsigned long end = pfn + BIT(order), frames[PT_SITE_DEPTH];
	u16 site = 0;

	for (; pfn < end; pfn += GROUP) {
		u16 *slot = slot_of(pfn), old = slot ? *slot : 0;
		bool sampled = slot && !(gfp & __GFP_MOVABLE) && is_due(pfn);

		if (sampled && site)
			pt_site_hold(site);
		else if (sampled && caller)
			site = pt_site_get((unsigned long[]){ caller }, 1);
		else if (sampled)
			site = pt_site_get(frames, pt_save_stack(frames, PT_SITE_DEPTH, 1));
		if (sampled || old)
			WRITE_ONCE(*slot, sampled ? site : 0);
		if (old)
			pt_site_put(old);
	}
}

static __always_inline void note(struct page *page, unsigned int order, gfp_t gfp,
				 unsigned long caller)
{
	unsigned long pfn = page_to_pfn(page);

	if (unlikely(!((pfn ^ watched_offset(pfn)) % GROUP >> order)))
		write_slots(caller, pfn, order, gfp);
}

static notrace void on_alloc(void *unused, struct page *page, unsigned int order, gfp_t gfp)
{
	if (likely(page))
		note(page, order, gfp, 0);
}

static int on_bulk_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct pt_bulk_result bulk = pt_bulk_result(instance, regs);
	struct list_head *entry = bulk.call.list;
	unsigned long i;

	for (i = bulk.call.filled; i < bulk.count; i++) {
		struct page *page;

		entry = entry ? entry->next : NULL;
		page = entry ? list_entry(entry, struct page, lru) : bulk.call.array[i];
		if (page)
			note(page, 0, bulk.call.gfp, bulk.caller);
	}
	return 0;
}

static struct pt_probe probes[] = {
	{ "mm_page_alloc", on_alloc },
	{}
};

static void destroy_tables(void)
{
	while (nr_chunks)
		kfree(chunks[--nr_chunks]);
	vfree(chunks);
	chunks = NULL;
	pt_sites_destroy();
}

static int create_chunks(void)
{
	unsigned long count = 0, pfn;
	struct zone *zone;

	pt_for_each_zone(zone)
		count = max(count, DIV_ROUND_UP(zone_end_pfn(zone), CHUNK_PAGES));
	chunks = vzalloc(count * sizeof(*chunks));
	if (!chunks)
		return -ENOMEM;
	nr_chunks = count;
	pt_for_each_zone(zone) {
		for (pfn = zone->zone_start_pfn; pfn < zone_end_pfn(zone);
		     pfn += MAX_ORDER_NR_PAGES) {
			u16 **chunk = &chunks[pfn / CHUNK_PAGES];

			cond_resched();
			if (*chunk || !pfn_to_online_page(pfn))
				continue;
			*chunk = kzalloc_node(CHUNK_SLOTS * sizeof(**chunk),
					      GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN,
					      zone_to_nid(zone));
			if (!*chunk)
				return -ENOMEM;
		}
	}
	return 0;
}

static int create_tables(struct pt_request *req)
{
	int err = pt_sites_create() ?: pt_zones_lock(req), cpu;

	if (err)
		return err;
	for_each_possible_cpu(cpu)
		per_cpu(countdown, cpu) = draw_countdown(cpu);
	err = create_chunks();
	pt_zones_unlock();
	return err;
}

static int attach(struct pt_request *req)
{
	int err = create_tables(req) ?: pt_bulk_attach(on_bulk_return);

	if (err)
		goto out_destroy;
	err = pt_probes_attach(probes);
	if (err)
		goto out_detach;
	/* Pairs with the acquire in pt_next_sample(). */
	smp_store_release(&attached_at, ktime_get_boottime_ns());
	return 0;

out_detach:
	pt_bulk_detach();
out_destroy:
	destroy_tables();
	return err;
}

static void detach(void)
{
	WRITE_ONCE(attached_at, 0);
	pt_probes_detach(probes);
	pt_bulk_detach();
	synchronize_rcu();
	destroy_tables();
}

u64 pt_traced_ns(void)
{
	u64 start = READ_ONCE(attached_at);

	return start ? ktime_get_boottime_ns() - start : 0;
}

u16 pt_next_sample(unsigned long *pfn, unsigned long end, struct pt_site *site)
{
	u16 number = 0;

	for (; !number && *pfn < end; *pfn = ALIGN(*pfn + 1, GROUP)) {
		unsigned long frame = ALIGN_DOWN(*pfn, GROUP) + watched_offset(*pfn);
		const u16 *slot;

		if (frame < *pfn || frame >= end)
			continue;
		rcu_read_lock();
		/* Pairs with the release in attach(). */
		slot = smp_load_acquire(&attached_at) ? slot_of(frame) : NULL;
		number = slot ? READ_ONCE(*slot) : 0;
		if (number && !pt_site_copy(number, site))
			number = 0;
		rcu_read_unlock();
	}
	return number;
}

static int check(struct pt_request *req)
{
	return pt_require_reading(req, &feature);
}

/* A hook that was kept has older samples, which a session must not drop. */
static void start_session(const void *unused)
{
}

static void stop_session(void)
{
}

struct pt_session pt_trace_session = {
	.lease = { PAGETUNE_LEASE_TRACE, "another trace is running", &trace_lock },
	.hook = { .id = PAGETUNE_HOOK_TRACE, .check = check, .attach = attach, .detach = detach },
	.start = start_session,
	.stop = stop_session,
};

void pt_trace_init(const char *reason)
{
	pt_feature_register(&feature,
			    reason ?: pt_allocation_probes_init(probes) ?: pt_bulk_init());
	pt_session_register(&pt_trace_session);
}

void pt_trace_exit(void)
{
	pt_hook_exit(&pt_trace_session.hook);
}
