// SPDX-License-Identifier: GPL-2.0-only
/* The map of pageblocks, and their evacuation. */
#include <linux/slab.h>

#include "abi/netlink.h"
#include "compact/compact.h"
#include "compact/survey.h"
#include "compat/blocks.h"
#include "core/feature.h"
#include "core/zones.h"

/* At 16 bytes each, they fit in the least buffer that netlink_dump() allocates. */
#define BLOCKS_PER_MESSAGE 192

struct stretch {
	struct zone *zone;
	unsigned long pfn;
	unsigned int count;
	u32 period;
};

static int fill_stretch(struct sk_buff *skb, const void *data)
{
	const struct stretch *stretch = data;
	struct zone *zone = stretch->zone;
	struct nlattr *nest = nla_nest_start(skb, PAGETUNE_A_BLOCKS);
	struct nlattr *records, *cache;
	unsigned int i;

	if (!nest || nla_put_u32(skb, PAGETUNE_A_BLOCKS_NODE, zone_to_nid(zone)) ||
	    nla_put_string(skb, PAGETUNE_A_BLOCKS_ZONE, zone->name) ||
	    nla_put_u32(skb, PAGETUNE_A_BLOCKS_ORDER, PT_BLOCK_ORDER) ||
	    pt_put_u64(skb, PAGETUNE_A_BLOCKS_HIGH_WATERMARK, high_wmark_pages(zone)) ||
	    pt_put_u64(skb, PAGETUNE_A_BLOCKS_PFN, stretch->pfn))
		return -EMSGSIZE;
	records = nla_reserve(skb, PAGETUNE_A_BLOCKS_RECORDS, stretch->count * 3 * sizeof(u32));
	cache = nla_reserve(skb, PAGETUNE_A_BLOCKS_CACHE, stretch->count * sizeof(u32));
	if (!records || !cache)
		return -EMSGSIZE;
	for (i = 0; i < stretch->count; i++) {
		unsigned long pfn = stretch->pfn + i * PT_BLOCK_PAGES * stretch->period;
		struct pt_block block = pt_survey_block(zone, pfn);
		u32 *record = (u32 *)nla_data(records) + 3 * i;

		record[0] = block.kind;
		record[1] = block.free;
		record[2] = block.movable;
		((u32 *)nla_data(cache))[i] = block.cache;
		cond_resched();
	}
	nla_nest_end(skb, nest);
	return 0;
}

/* Resumes at the block in args[1]. */
static int dump_zone_blocks(struct pt_call *call, struct zone *zone)
{
	long end = DIV_ROUND_UP(zone_end_pfn(zone), PT_BLOCK_PAGES);
	u32 period = max(pt_get_u32(call->attrs[PAGETUNE_A_PERIOD], 1), 1U);
	long *next = &call->cb->args[1];

	*next = max_t(long, *next, zone->zone_start_pfn >> PT_BLOCK_ORDER);
	while (*next < end) {
		struct stretch stretch = {
			zone, *next << PT_BLOCK_ORDER,
			min_t(long, DIV_ROUND_UP(end - *next, period), BLOCKS_PER_MESSAGE), period
		};
		int err = pt_reply(call, 0, fill_stretch, &stretch);

		if (err)
			return err;
		*next += (long)stretch.count * period;
	}
	return 0;
}

static int dump_blocks(struct pt_call *call, const struct pt_selection *selection)
{
	long *index = &call->cb->args[0];
	int err = pt_require(&call->req, &pt_feature_block_map) ?: pt_zones_lock(&call->req);

	if (err)
		return err;
	for (; *index < pt_zone_slots(); ++*index) {
		if (pt_zone_at(*index) && pt_selects_zone(selection, *index))
			err = dump_zone_blocks(call, pt_zone_at(*index));
		if (err)
			break;
		call->cb->args[1] = 0;
	}
	pt_zones_unlock();
	return err;
}

int pt_nl_block_get(struct pt_call *call)
{
	struct pt_selection *selection;
	struct pt_rule target;
	int err = pt_nl_parse_rule(call, call->attrs[PAGETUNE_A_TARGET], &target);

	if (err)
		return err;
	selection = pt_select(&call->req, &target.where);
	if (IS_ERR(selection))
		return PTR_ERR(selection);
	err = dump_blocks(call, selection);
	kfree(selection);
	return err;
}

static int fill_outcome(struct sk_buff *skb, const void *data)
{
	return nla_put_u32(skb, PAGETUNE_A_OUTCOME, *(const enum pagetune_outcome *)data);
}

int pt_nl_reply_outcome(struct pt_call *call, enum pagetune_outcome outcome)
{
	return pt_reply(call, nla_total_size(sizeof(u32)), fill_outcome, &outcome);
}

int pt_nl_evacuate(struct pt_call *call)
{
	struct pt_evacuation job = {};
	enum pagetune_outcome outcome;
	struct nlattr *attr;
	int left, err = 0;
	u64 *upcoming;

	if (!call->attrs[PAGETUNE_A_PFN])
		return pt_refuse(&call->req, -EINVAL, "the attribute pfn is missing");
	upcoming = kmalloc_array(PAGETUNE_MAX_UPCOMING, sizeof(*upcoming), GFP_KERNEL);
	if (!upcoming)
		return -ENOMEM;
	job.pfn = nla_get_u64(call->attrs[PAGETUNE_A_PFN]);
	job.upcoming = upcoming;
	nlmsg_for_each_attr(attr, call->info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) != PAGETUNE_A_UPCOMING)
			continue;
		if (job.nr_upcoming < PAGETUNE_MAX_UPCOMING)
			upcoming[job.nr_upcoming++] = nla_get_u64(attr);
		else
			err = pt_refuse(&call->req, -EINVAL, "a request takes 512 upcoming blocks");
	}
	err = err ?: pt_evacuate(&call->req, &job, &outcome) ?: pt_nl_reply_outcome(call, outcome);
	kfree(upcoming);
	return err;
}
