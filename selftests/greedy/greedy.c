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
static unsigned long got_kib;
module_param(got_kib, ulong, 0444);

static int __init greedy_init(void)
{
	gfp_t gfp = atomic ? GFP_ATOMIC : GFP_KERNEL | __GFP_THISNODE;
	struct page *page, *next;
	LIST_HEAD(pages);

	if (order > ilog2(MAX_ORDER_NR_PAGES))
		return -EINVAL;
	while ((page = alloc_pages_node(numa_node_id(), gfp | __GFP_NOWARN, order))) {
		list_add(&page->lru, &pages);
		got_kib += PAGE_SIZE << order >> 10;
		if (pause_ms && got_kib % 1024 == 0)
			msleep(pause_ms);
	}
	list_for_each_entry_safe(page, next, &pages, lru)
		__free_pages(page, order);
	return 0;
}

static void __exit greedy_exit(void)
{
}

module_init(greedy_init);
module_exit(greedy_exit);
MODULE_DESCRIPTION("Takes all the memory that it can, for pagetune's benchmarks");
MODULE_LICENSE("GPL");
