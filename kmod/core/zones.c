// SPDX-License-Identifier: GPL-2.0-only
#include "core/zones.h"

struct pt_feature pt_feature_pagesets = { .name = "pagesets" };

int pt_zones_init(void)
{
	pt_feature_register(&pt_feature_pagesets, pt_zones_lock_init());
	return 0;
}

const char *pt_zone_name(int index)
{
	return NODE_DATA(first_online_node)->node_zones[index % MAX_NR_ZONES].name;
}

int pt_zones_lock(struct pt_request *req)
{
	return pt_require(req, &pt_feature_pagesets) ?:
	       pt_wait_for(req, pt_zones_trylock, "memory is going online or offline");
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

int pt_check_spare(struct pt_request *req, u64 pages)
{
	int err = pt_zones_lock(req);
	struct zone *zone;
	s64 spare = 0;

	if (err)
		return err;
	pt_for_each_zone(zone)
		if (zone_idx(zone) <= ZONE_NORMAL)
			spare += (s64)zone_page_state(zone, NR_FREE_PAGES) -
				 zone_page_state(zone, NR_FREE_CMA_PAGES) - high_wmark_pages(zone);
	pt_zones_unlock();
	if ((s64)pages > spare / 2)
		return pt_refuse(req, -ERANGE, "this would take over half of free memory");
	return 0;
}
