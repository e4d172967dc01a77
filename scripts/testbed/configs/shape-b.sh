#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Gives a tree of Linux 5.10 the pagesets of RHEL 8: each zone records its limits, and a
# recalculation that finds the record current leaves the pagesets alone.
set -eu
sed -i '/__percpu \*pageset;/a int pageset_high, pageset_batch;' include/linux/mmzone.h
sed -i -e '/^static void __meminit zone_pageset_init/i \
static bool renew_record(struct zone *zone)\
{\
	struct per_cpu_pageset due;\
	bool differs;\
\
	pageset_set_high_and_batch(zone, &due);\
	differs = due.pcp.high != zone->pageset_high || due.pcp.batch != zone->pageset_batch;\
	zone->pageset_high = due.pcp.high;\
	zone->pageset_batch = due.pcp.batch;\
	return differs;\
}' \
	-e '/^static void __meminit zone_pageset_init/,/^}/s/^}/renew_record(zone); }/' \
	-e '/^static void __zone_pcp_update/,/^}/s/for_each_possible_cpu/if (renew_record(zone)) &/' \
	mm/page_alloc.c
[ "$(grep -c renew_record mm/page_alloc.c)" = 3 ]
