// SPDX-License-Identifier: GPL-2.0-only
/* While it loads, leaves the limits as a kernel did that set them before memory was ready. */
#include <linux/mm.h>
#include <linux/module.h>

#define BATCH	7
#define HIGH	42

static void spoil(struct zone *zone)
{
	int cpu;

	zone->pageset_batch = BATCH;
	zone->pageset_high_min = HIGH;
	zone->pageset_high_max = HIGH;
	for_each_possible_cpu(cpu) {
		struct per_cpu_pages *pcp = per_cpu_ptr(zone->per_cpu_pageset, cpu);

		WRITE_ONCE(pcp->batch, BATCH);
		WRITE_ONCE(pcp->high_min, HIGH);
		WRITE_ONCE(pcp->high_max, HIGH);
		WRITE_ONCE(pcp->high, HIGH);
	}
}

static int __init stale_init(void)
{
	spoil(&NODE_DATA(0)->node_zones[ZONE_NORMAL]);
	return 0;
}

static void __exit stale_exit(void)
{
}

module_init(stale_init);
module_exit(stale_exit);
MODULE_DESCRIPTION("Makes the per-CPU limits stale, for pagetune's benchmarks");
MODULE_LICENSE("GPL");
