/* SPDX-License-Identifier: GPL-2.0-only */
/* What probes share. Each proves what it names: a probe that fails proves nothing. */
#include <linux/mm.h>

/* Compiles only if the struct has no such member, since that would be there twice. */
#define LACKS_MEMBER(type, member) struct lacks_##member { struct type; int member; }

/* Compiles only if the headers declare nothing by that name. */
#define LACKS_NAME(name) enum { name }

#define HAS_INT(type, member) static_assert(__same_type(((struct type *)0)->member, int))

/* Nothing lies before count, after the lists or, but for padding, between batch and them. */
#define PCP_HAS_NO_LOCK									\
	LACKS_MEMBER(per_cpu_pages, lock);						\
	static_assert(!offsetof(struct per_cpu_pages, count) &&				\
		      offsetof(struct per_cpu_pages, batch) == 2 * sizeof(int) &&	\
		      offsetof(struct per_cpu_pages, lists) == 4 * sizeof(int) &&	\
		      offsetofend(struct per_cpu_pages, lists) == sizeof(struct per_cpu_pages))

#define PCP_HAS_LOCK static_assert(__same_type(((struct per_cpu_pages *)0)->lock, spinlock_t))

#define ZONE_HAS_OLD_PAGESET \
	static_assert(__same_type(((struct zone *)0)->pageset->pcp, struct per_cpu_pages))
#define ZONE_HAS_PAGESET \
	static_assert(sizeof(((struct zone *)0)->per_cpu_pageset->lists))
