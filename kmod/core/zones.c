// SPDX-License-Identifier: GPL-2.0-only
#include "compat/pageset.h"
#include "core/zones.h"

struct pt_feature pt_feature_pagesets = { .name = "pagesets" };

static bool lock_was_had;

int pt_zones_init(void)
{
	pt_feature_register(&pt_feature_pagesets, pt_pageset_init() ?: pt_zones_lock_init());
	return 0;
}

const char *pt_zone_name(int index)
{
	return NODE_DATA(first_online_node)->node_zones[index % MAX_NR_ZONES].name;
}

int pt_zones_lock(struct pt_request *req)
{
	int err = pt_require(req, &pt_feature_pagesets) ?:
		  pt_wait_for(req, pt_zones_trylock, PT_HOTPLUG_BUSY);

	if (!err && !READ_ONCE(lock_was_had))
		/* Whoever sees this must also see the zones as the lock found them. */
		smp_store_release(&lock_was_had, true);
	return err;
}

struct zone *pt_zone_at(int index)
{
	int nid = index / MAX_NR_ZONES;
	struct zone *zone;

	if (!node_online(nid))
		return NULL;
	zone = &NODE_DATA(nid)->node_zones[index % MAX_NR_ZONES];
	return populated_zone(zone) ? zone : NULL;
}

struct zone *pt_zone_from(int index)
{
	struct zone *zone = NULL;

	while (!zone && index < pt_zone_slots())
		zone = pt_zone_at(index++);
	return zone;
}

int pt_zones_lock_once(struct pt_request *req)
{
	int err;

	/* Pairs with the release in pt_zones_lock(). */
	if (smp_load_acquire(&lock_was_had))
		return 0;
	err = pt_zones_lock(req);
	if (!err)
		pt_zones_unlock();
	return err;
}
