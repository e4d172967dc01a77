// SPDX-License-Identifier: GPL-2.0-only
/* Times the page allocator, with or without pagetune. Reading the parameter "time" runs it. */
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/module.h>

#define PAGES_PER_RUN	1000
#define RUNS		30

static u64 time_one_run(void)
{
	static struct page *pages[PAGES_PER_RUN];
	u64 start = ktime_get_ns();
	int i;

	for (i = 0; i < PAGES_PER_RUN; i++)
		pages[i] = alloc_page(GFP_KERNEL | __GFP_NOFAIL);
	for (i = 0; i < PAGES_PER_RUN; i++)
		__free_page(pages[i]);
	return ktime_get_ns() - start;
}

/* In picoseconds a page. The best run is one that no interrupt fell into. */
static int get_time(char *text, const struct kernel_param *unused)
{
	u64 best = U64_MAX;
	int run;

	for (run = 0; run < RUNS; run++)
		best = min(best, time_one_run());
	return sprintf(text, "%llu\n", best * 1000 / PAGES_PER_RUN);
}

static const struct kernel_param_ops time_ops = { .get = get_time };
module_param_cb(time, &time_ops, NULL, 0400);

MODULE_DESCRIPTION("Times the page allocator, for pagetune's benchmarks");
MODULE_LICENSE("GPL");
