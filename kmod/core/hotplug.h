/* SPDX-License-Identifier: GPL-2.0-only */
/* Zones, and keeping them still while CPUs and memory come and go. */
#ifndef PT_CORE_HOTPLUG_H
#define PT_CORE_HOTPLUG_H

#include <linux/mm.h>

#include "compat/locks.h"
#include "core/request.h"

int pt_hotplug_init(void);
void pt_hotplug_exit(void);

/* Undone by pt_zones_unlock(). Refuses where the lock cannot be had. */
int pt_zones_lock(struct pt_request *req);

/* Refuses to take over half of the free memory that the kernel can use. Takes the zones lock. */
int pt_check_spare(struct pt_request *req, u64 pages);

/*
 * For probes, which can take no lock: if true, no zone loses its pagesets until
 * preemption is enabled again.
 */
bool pt_pagesets_stay(void);

/* Changes whenever a dump in progress would be out of date. Never 0. */
unsigned int pt_generation(void);
void pt_generation_bump(void);

/* A zone's index is its place in a table with room for every possible zone. */
static inline int pt_zone_slots(void)
{
	return nr_node_ids * MAX_NR_ZONES;
}

static inline int pt_zone_index(struct zone *zone)
{
	return zone_to_nid(zone) * MAX_NR_ZONES + zone_idx(zone);
}

/* The populated zone at @index, or the first from there on. Need the zones lock. */
struct zone *pt_zone_at(int index);
struct zone *pt_zone_from(int index);

#define pt_for_each_zone(zone) \
	for (zone = pt_zone_from(0); zone; zone = pt_zone_from(pt_zone_index(zone) + 1))

#endif
