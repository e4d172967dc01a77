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

# It also fills each word of the pageblock bitmap from the top, which shows in its getter.
sed -i 's/get_pfnblock_flags_mask/get_block_bits/' \
	include/linux/mmzone.h include/linux/pageblock-flags.h mm/page_alloc.c
sed -i '/^void set_pfnblock_flags_mask/i \
unsigned long get_pfnblock_flags_mask(struct page *, unsigned long, unsigned long, unsigned long);' \
	include/linux/pageblock-flags.h
sed -i -e 's/return (word >> bitidx) & mask;/word >>= 60 - bitidx; return ((word >> 1 \& 7) | (word \& 1) << 3) \& mask;/' \
	-e 's/^\t\(mask\|flags\) <<= bitidx;/\t\1 = ((\1 \& 7) << 1 | \1 >> 3) << (60 - bitidx);/' \
	mm/page_alloc.c
[ "$(grep -c '60 - bitidx' mm/page_alloc.c)" = 3 ]
