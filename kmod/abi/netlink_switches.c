// SPDX-License-Identifier: GPL-2.0-only
/* The settings that are on or off. */
#include "abi/netlink.h"
#include "guard/guard.h"
#include "numa/numa.h"
#include "pack/pack.h"
#include "pack/packer.h"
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

static int fill_guard(struct sk_buff *skb, const void *unused)
{
	int err = pt_put_flag(skb, PAGETUNE_A_GUARD_ENABLED, READ_ONCE(pt_guard_switch.value));
	int type;

	for (type = PAGETUNE_A_GUARD_DRAINS; !err && type <= PAGETUNE_A_GUARD_MAX; type++)
		err = pt_put_u64(skb, type, pt_guard_count(type));
	return err;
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

static int fill_pack(struct sk_buff *skb, const void *data)
{
	const struct pt_pinned *pinned = data;
	int err = pt_put_flag(skb, PAGETUNE_A_PACK_ENABLED, READ_ONCE(pt_pack_switch.value));
	int type;

	if (!err && pinned->blocks)
		err = pt_put_u64(skb, PAGETUNE_A_PACK_PINNED_BLOCKS, pinned->blocks) ?:
		      pt_put_u64(skb, PAGETUNE_A_PACK_FEWEST_BLOCKS, pinned->fewest);
	for (type = PAGETUNE_A_PACK_MOVED_PAGES; !err && type <= PAGETUNE_A_PACK_MAX; type++)
		err = pt_put_u64(skb, type, pt_pack_counted(type));
	return err;
}

int pt_nl_pack_get(struct pt_call *call)
{
	struct pt_pinned pinned = pt_packers_pinned();

	return pt_reply(call, PAGETUNE_A_PACK_MAX * nla_total_size_64bit(sizeof(u64)), fill_pack,
			&pinned);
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
