// SPDX-License-Identifier: GPL-2.0-only
/* The guard's switch and counts. */
#include "abi/netlink.h"
#include "guard/guard.h"

static int fill_guard(struct sk_buff *skb, const void *data)
{
	const struct pt_guard_state *state = data;

	return pt_put_flag(skb, PAGETUNE_A_GUARD_ENABLED, state->enabled) ?:
	       pt_put_u64(skb, PAGETUNE_A_GUARD_DRAINS, state->drains) ?:
	       pt_put_u64(skb, PAGETUNE_A_GUARD_RETURNED_PAGES, state->returned_pages) ?:
	       pt_put_u64(skb, PAGETUNE_A_GUARD_KILLS_AVERTED, state->kills_averted) ?:
	       pt_put_u64(skb, PAGETUNE_A_GUARD_RESCUES, state->rescues);
}

int pt_nl_guard_get(struct pt_call *call)
{
	struct pt_guard_state state = pt_guard_state();

	return pt_reply(call, PAGETUNE_A_GUARD_MAX * nla_total_size_64bit(sizeof(u64)),
			fill_guard, &state);
}

int pt_nl_guard_set(struct pt_call *call)
{
	if (!pt_has(call, PAGETUNE_A_ENABLED))
		return pt_refuse(&call->req, -EINVAL, "the attribute enabled is missing");
	return pt_guard_set(&call->req, nla_get_u32(call->attrs[PAGETUNE_A_ENABLED]),
			    pt_has(call, PAGETUNE_A_TEMPORARY));
}
