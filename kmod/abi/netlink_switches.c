// SPDX-License-Identifier: GPL-2.0-only
/* The settings that are on or off. */
#include "abi/netlink.h"
#include "guard/guard.h"
#include "numa/numa.h"
#include "pack/pack.h"
#include "pack/stock.h"
#include "pool/zero.h"

static int get_enabled(struct pt_call *call, bool *on)
{
	if (!pt_has(call, PAGETUNE_A_ENABLED))
		return pt_refuse(&call->req, -EINVAL, "the attribute enabled is missing");
	return pt_check_on_off(&call->req, nla_get_u32(call->attrs[PAGETUNE_A_ENABLED]), on);
}

static int set_switch(struct pt_call *call, struct pt_switch *sw)
{
	bool on;

	return get_enabled(call, &on) ?:
	       pt_switch_set(&call->req, sw, on, pt_has(call, PAGETUNE_A_TEMPORARY));
}

/* The counts are the attributes from @type to @last. */
static int put_counts(struct sk_buff *skb, int type, int last, u64 (*count)(int attribute))
{
	int err = 0;

	for (; !err && type <= last; type++)
		err = pt_put_u64(skb, type, count(type));
	return err;
}

static int fill_guard(struct sk_buff *skb, const void *unused)
{
	return pt_put_flag(skb, PAGETUNE_A_GUARD_ENABLED, READ_ONCE(pt_guard_switch.value)) ?:
	       put_counts(skb, PAGETUNE_A_GUARD_DRAINS, PAGETUNE_A_GUARD_MAX, pt_guard_count);
}

int pt_nl_guard_get(struct pt_call *call)
{
	return pt_reply(call, PAGETUNE_A_GUARD_MAX * nla_total_size_64bit(sizeof(u64)),
			fill_guard, NULL);
}

int pt_nl_guard_set(struct pt_call *call)
{
	return set_switch(call, &pt_guard_switch);
}

static int fill_pack(struct sk_buff *skb, const void *unused)
{
	return pt_put_flag(skb, PAGETUNE_A_PACK_ENABLED, READ_ONCE(pt_pack_switch.value)) ?:
	       put_counts(skb, PAGETUNE_A_PACK_MOVED_PAGES, PAGETUNE_A_PACK_MAX, pt_pack_counted);
}

int pt_nl_pack_get(struct pt_call *call)
{
	return pt_reply(call, PAGETUNE_A_PACK_MAX * nla_total_size_64bit(sizeof(u64)), fill_pack,
			NULL);
}

int pt_nl_pack_set(struct pt_call *call)
{
	return set_switch(call, &pt_pack_switch);
}

static int fill_enabled(struct sk_buff *skb, const void *data)
{
	return nla_put_u32(skb, PAGETUNE_A_ENABLED, *(const int *)data);
}

int pt_nl_numa_stat_get(struct pt_call *call)
{
	int enabled = pt_switch_get(&call->req, &pt_numa_stat_switch);

	if (enabled < 0)
		return enabled;
	return pt_reply(call, nla_total_size(sizeof(u32)), fill_enabled, &enabled);
}

int pt_nl_numa_stat_set(struct pt_call *call)
{
	return set_switch(call, &pt_numa_stat_switch);
}

int pt_nl_pool_zero_set(struct pt_call *call)
{
	bool on;

	return get_enabled(call, &on) ?: pt_pool_zero_set(&call->req, on);
}
