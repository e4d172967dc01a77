#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Gives a tree of Linux 6.1 the pagesets of 5.15: they have no lock, and only their own CPU
# may touch them, with interrupts off.
set -eu
sed -i '/^struct per_cpu_pages {/,/^}/{/spinlock_t/d;s/^}.*/};/}' include/linux/mmzone.h
sed -i -e '/^#ifdef CONFIG_USE_PERCPU_NUMA_NODE_ID/i \
#define lockless_enter(flags) local_irq_save(flags)\
#define lockless_leave(flags) local_irq_restore(flags)\
#define lockless_own(pcp, flags) \\\
	({ local_irq_save(flags); BUG_ON(!own_pageset(pcp, zone)); })\
#define own_pageset(pcp, zone) \\\
	((pcp) == this_cpu_ptr((zone)->per_cpu_pageset) || !cpu_online(owner_of(pcp, zone)))\
#define owner_of(pcp, zone) ({ int c; \\\
	for_each_possible_cpu(c) if (per_cpu_ptr((zone)->per_cpu_pageset, c) == (pcp)) break; c; })\
static void drain_here(void *zone) { drain_local_pages(zone); }' \
	-e '/^#ifdef CONFIG_USE_PERCPU_NUMA_NODE_ID/,${
s/pcp_trylock_prepare/lockless_enter/
s/pcp_trylock_finish/lockless_leave/
s/pcp_spin_trylock/this_cpu_ptr/
s/pcp_spin_unlock(/(void)(/
s/pcp_spin_lock_maybe_irqsave/lockless_own/
s/pcp_spin_unlock_maybe_irqrestore(pcp, /lockless_leave(/
/spin_lock_init(&pcp->lock)/d
}' \
	-e '/^static void __drain_all_pages(.*[^;]$/,/^}/{
s/drain_pages\(_zone\)\?(cpu.*/smp_call_function_single(cpu, drain_here, zone, true);/
}' mm/page_alloc.c
[ "$(grep -c drain_here mm/page_alloc.c)" = 3 ]
