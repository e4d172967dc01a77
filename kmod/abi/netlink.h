/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_ABI_NETLINK_H
#define PT_ABI_NETLINK_H

#include <net/genetlink.h>

#include "abi/operations.h"
#include "pcp/change.h"

int pt_netlink_init(void);
void pt_netlink_exit(void);

extern struct genl_family pt_family;
extern struct notifier_block pt_event_listener;

/**
 * struct pt_call - a netlink request being served
 * @req: for the operation
 * @attrs: the request's attributes, already checked against its policy
 * @extack: for pointing at a bad attribute; the text goes in @req
 * @info: NULL in a dump
 * @skb: in a dump, the buffer to fill
 * @cb: in a dump, its state; args[0] and args[1] are the handler's cursor
 */
struct pt_call {
	struct pt_request req;
	struct nlattr **attrs;
	struct netlink_ext_ack *extack;
	struct genl_info *info;
	struct sk_buff *skb;
	struct netlink_callback *cb;
};

static inline bool pt_has(const struct pt_call *call, int type)
{
	return call->attrs[type];
}

typedef int pt_fill_fn(struct sk_buff *skb, const void *data);

/* Sends a reply, or adds one to the dump. A full dump buffer gives -EMSGSIZE. */
int pt_reply(struct pt_call *call, size_t size, pt_fill_fn *fill, const void *data);

/* Gives NULL for a missing attribute, and refuses text with a NUL inside. */
int pt_get_text(struct pt_call *call, const struct nlattr *attr, const char **text);

int pt_put_cpus(struct sk_buff *skb, int type, const struct cpumask *cpus);

/* Puts nothing for zero, or for false. */
static inline int pt_put_nonzero(struct sk_buff *skb, int type, u32 value)
{
	return value ? nla_put_u32(skb, type, value) : 0;
}

static inline int pt_put_flag(struct sk_buff *skb, int type, bool value)
{
	return value ? nla_put_flag(skb, type) : 0;
}

/* Every set that has a 64-bit attribute starts with its padding. */
static inline int pt_put_u64(struct sk_buff *skb, int type, u64 value)
{
	return nla_put_u64_64bit(skb, type, value, PAGETUNE_A_PAD);
}

static inline u32 pt_get_u32(const struct nlattr *attr, u32 otherwise)
{
	return attr ? nla_get_u32(attr) : otherwise;
}

/* Room for the longest CPU list: every other CPU, as "1234,". */
static inline size_t pt_cpu_list_size(void)
{
	return nla_total_size(6 * nr_cpu_ids);
}

/* Shared between the files of handlers. */
int pt_nl_dump_pagesets(struct pt_call *call, const struct pt_change *change);
int pt_nl_parse_rule(struct pt_call *call, const struct nlattr *nest, struct pt_rule *rule);
int pt_nl_put_hooks(struct sk_buff *skb);
int pt_nl_reply_outcome(struct pt_call *call, enum pagetune_outcome outcome);

#endif
