// SPDX-License-Identifier: GPL-2.0-only
/*
 * While it loads, allocates in a way that fails without an OOM kill, until it does fail. Or it
 * keeps some memory until it is unloaded, or sends work to a CPU.
 */
#include <linux/delay.h>
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

static bool atomic;
module_param(atomic, bool, 0444);
MODULE_PARM_DESC(atomic, "never reclaim; otherwise keep to this node");
static unsigned int order;
module_param(order, uint, 0444);
static unsigned int pause_ms;
module_param(pause_ms, uint, 0444);
MODULE_PARM_DESC(pause_ms, "after each MiB");
static bool dma;
module_param(dma, bool, 0444);
MODULE_PARM_DESC(dma, "keep to the lowest zone");
static bool riddle;
module_param(riddle, bool, 0444);
MODULE_PARM_DESC(riddle, "first take every other page of free memory");
static bool warn;
module_param(warn, bool, 0444);
MODULE_PARM_DESC(warn, "let the kernel report the failure");
static unsigned long got_kib;
module_param(got_kib, ulong, 0444);

static unsigned long keep_mib;
module_param(keep_mib, ulong, 0444);
MODULE_PARM_DESC(keep_mib, "only keep so much, in pages that no counter shows");
static bool slab;
module_param(slab, bool, 0444);
MODULE_PARM_DESC(slab, "keep it in a slab cache instead");
static unsigned long vmalloc_mib;
module_param(vmalloc_mib, ulong, 0444);
MODULE_PARM_DESC(vmalloc_mib, "only ask vmalloc for so much");
static int work_cpu = -1;
module_param(work_cpu, int, 0444);
MODULE_PARM_DESC(work_cpu, "only run an empty work item on this CPU");

/* An object leaves room in its slot for the free pointer and for KASAN's red zone. */
#define SLOT_SIZE	8192
#define OBJECT_SIZE	(SLOT_SIZE - 512)

static struct kmem_cache *cache;
static LIST_HEAD(kept);

/* A cache with a constructor is never merged with another, and so keeps its name. */
static void construct(void *object)
{
	INIT_LIST_HEAD(object);
}

static int keep(void)
{
	unsigned long size;

	cache = slab ? kmem_cache_create("greedy_objects", OBJECT_SIZE, 0, 0, construct) : NULL;
	if (slab && !cache)
		return -ENOMEM;
	for (size = 0; size < keep_mib << 20; size += slab ? SLOT_SIZE : PAGE_SIZE) {
		struct list_head *entry = slab ? kmem_cache_alloc(cache, GFP_KERNEL) :
						 (void *)__get_free_page(GFP_KERNEL);

		if (!entry)
			break;
		list_add(entry, &kept);
		cond_resched();
	}
	return 0;
}

static void take(gfp_t gfp, unsigned int order, struct list_head *pages)
{
	struct page *page;

	while ((page = alloc_pages_node(numa_node_id(), gfp, order))) {
		list_add(&page->lru, pages);
		got_kib += PAGE_SIZE << order >> 10;
		if (pause_ms && got_kib % 1024 == 0)
			msleep(pause_ms);
	}
}

static void give_back(struct list_head *pages, unsigned int order, bool only_odd)
{
	struct page *page, *next;

	list_for_each_entry_safe(page, next, pages, lru) {
		if (only_odd && page_to_pfn(page) % 2 == 0)
			continue;
		list_del(&page->lru);
		__free_pages(page, order);
	}
}

static void empty_work(struct work_struct *unused)
{
}

static int send_work(void)
{
	static DECLARE_WORK(work, empty_work);

	if (work_cpu >= nr_cpu_ids || !cpu_online(work_cpu))
		return -EINVAL;
	schedule_work_on(work_cpu, &work);
	flush_work(&work);
	return 0;
}

static int __init greedy_init(void)
{
	gfp_t gfp = atomic ? GFP_ATOMIC : GFP_KERNEL | (dma ? GFP_DMA : __GFP_THISNODE);
	LIST_HEAD(singles);
	LIST_HEAD(pages);

	if (order > ilog2(MAX_ORDER_NR_PAGES))
		return -EINVAL;
	if (keep_mib)
		return keep();
	if (work_cpu >= 0)
		return send_work();
	if (vmalloc_mib) {
		vfree(vmalloc(vmalloc_mib << 20));
		return 0;
	}
	if (riddle) {
		take(__GFP_NOWARN, 0, &singles);
		give_back(&singles, 0, true);
	}
	/* kswapd and kcompactd would change the figures before they are printed. */
	take(warn ? gfp & ~__GFP_KSWAPD_RECLAIM : gfp | __GFP_NOWARN, order, &pages);
	give_back(&pages, order, false);
	give_back(&singles, 0, false);
	return 0;
}

static void __exit greedy_exit(void)
{
	struct list_head *entry, *next;

	list_for_each_safe(entry, next, &kept) {
		if (slab)
			kmem_cache_free(cache, entry);
		else
			free_page((unsigned long)entry);
		cond_resched();
	}
	kmem_cache_destroy(cache);
}

module_init(greedy_init);
module_exit(greedy_exit);
MODULE_DESCRIPTION("Takes all the memory that it can, for pagetune's tests and benchmarks");
MODULE_LICENSE("GPL");
