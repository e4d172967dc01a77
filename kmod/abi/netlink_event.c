// SPDX-License-Identifier: GPL-2.0-only
/* Sends events to the monitor group. */
#include "abi/netlink.h"
#include "compat/shims.h"
#include "core/event.h"

#define MONITOR_GROUP	0

static size_t text_size(const char *text)
{
	return text ? nla_total_size(strlen(text) + 1) : 0;
}

static int put_text(struct sk_buff *skb, int type, const char *text)
{
	return text ? nla_put_string(skb, type, text) : 0;
}

static bool fill_event(struct sk_buff *skb, const struct pt_event *event)
{
	return !(nla_put_u32(skb, PAGETUNE_A_EVENT_TYPE, event->type) ||
		 nla_put_u32(skb, PAGETUNE_A_EVENT_SOURCE, event->source) ||
		 put_text(skb, PAGETUNE_A_EVENT_NAME, event->name) ||
		 put_text(skb, PAGETUNE_A_EVENT_NODES, event->where.nodes) ||
		 put_text(skb, PAGETUNE_A_EVENT_ZONES, event->where.zones) ||
		 put_text(skb, PAGETUNE_A_EVENT_CPUS, event->where.cpus) ||
		 pt_put_flag(skb, PAGETUNE_A_EVENT_LOCAL, event->where.local) ||
		 pt_put_nonzero(skb, PAGETUNE_A_EVENT_BATCH, event->batch) ||
		 pt_put_nonzero(skb, PAGETUNE_A_EVENT_HIGH, event->high) ||
		 pt_put_flag(skb, PAGETUNE_A_EVENT_AUTO_BATCH, event->auto_batch) ||
		 pt_put_flag(skb, PAGETUNE_A_EVENT_AUTO_HIGH, event->auto_high) ||
		 pt_put_nonzero(skb, PAGETUNE_A_EVENT_DURATION_MS, event->duration_ms) ||
		 pt_put_flag(skb, PAGETUNE_A_EVENT_TEMPORARY, event->temporary) ||
		 (event->value && pt_put_u64(skb, PAGETUNE_A_EVENT_VALUE, *event->value)));
}

static int send_event(struct notifier_block *block, unsigned long type, void *data)
{
	const struct pt_event *event = data;
	size_t size = PAGETUNE_A_EVENT_MAX * nla_total_size_64bit(sizeof(u64)) +
		      text_size(event->where.nodes) + text_size(event->where.zones) +
		      text_size(event->where.cpus) + text_size(event->name);
	/* News of a shortage must not call the OOM killer. */
	struct sk_buff *skb = genlmsg_new(size, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	void *header = skb ? genlmsg_put(skb, 0, 0, &pt_family, 0, PAGETUNE_CMD_EVENT) : NULL;

	if (!header || !fill_event(skb, event)) {
		/* Listeners learn that they missed something. */
		genl_set_err(&pt_family, &init_net, 0, MONITOR_GROUP, -ENOBUFS);
		nlmsg_free(skb);
		return NOTIFY_DONE;
	}
	genlmsg_end(skb, header);
	pt_multicast(&pt_family, skb, MONITOR_GROUP);
	cond_resched();
	return NOTIFY_OK;
}

struct notifier_block pt_event_listener = {
	.notifier_call = send_event,
};
