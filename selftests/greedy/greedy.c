// SPDX-License-Identifier: GPL-2.0-only
/* While it loads, allocates in a way that fails without an OOM kill, until it does fail. */
#include <linux/delay.h>
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/module.h>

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

static int __init greedy_init(void)
{
	gfp_t gfp = atomic ? GFP_ATOMIC : GFP_KERNEL | (dma ? GFP_DMA : __GFP_THISNODE);
	LIST_HEAD(singles);
	LIST_HEAD(pages);

	if (order > ilog2(MAX_ORDER_NR_PAGES))
		return -EINVAL;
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
}

module_init(greedy_init);
module_exit(greedy_exit);
MODULE_DESCRIPTION("Takes all the memory that it can, for pagetune's tests and benchmarks");
MODULE_LICENSE("GPL");
