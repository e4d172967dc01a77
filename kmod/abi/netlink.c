// SPDX-License-Identifier: GPL-2.0-only
/* The family: which operations exist, what each accepts, and who may call it. */
#include <linux/module.h>
#include <net/sock.h>

#include "abi/netlink.h"
#include "compact/compact.h"
#include "compat/shims.h"
#include "core/event.h"
#include "core/hotplug.h"
#include "pcp/pcp.h"
#include "stat/stat.h"

#define FLAG	{ .type = NLA_FLAG }
#define NUMBER	{ .type = NLA_U32 }

/* Validation is strict, so an attribute that a policy leaves out is refused. */
static const struct nla_policy no_attributes[PAGETUNE_A_MAX + 1];

static const struct nla_policy dry_run_policy[PAGETUNE_A_MAX + 1] = {
	[PAGETUNE_A_DRY_RUN] = FLAG,
};

static const struct nla_policy settings_policy[PAGETUNE_A_MAX + 1] = {
	[PAGETUNE_A_FORCE] = FLAG,
	[PAGETUNE_A_DRY_RUN] = FLAG,
	[PAGETUNE_A_ALLOW_LARGE] = FLAG,
	[PAGETUNE_A_RULE] = NLA_POLICY_NESTED(pt_rule_policy),
	[PAGETUNE_A_REPLACE] = FLAG,
	[PAGETUNE_A_BYPASS_CPUS] = PT_TEXT_POLICY,
	[PAGETUNE_A_BYPASS_ON] = PT_TEXT_POLICY,
	[PAGETUNE_A_BYPASS_OFF] = PT_TEXT_POLICY,
	[PAGETUNE_A_DURATION_MS] = NUMBER,
	[PAGETUNE_A_TEMPORARY] = FLAG,
};

static const struct nla_policy drain_policy[PAGETUNE_A_MAX + 1] = {
	[PAGETUNE_A_FORCE] = FLAG,
	[PAGETUNE_A_DRY_RUN] = FLAG,
	[PAGETUNE_A_TARGET] = NLA_POLICY_NESTED(pt_target_policy),
};

static const struct nla_policy numa_stat_policy[PAGETUNE_A_MAX + 1] = {
	[PAGETUNE_A_FORCE] = FLAG,
	[PAGETUNE_A_DRY_RUN] = FLAG,
	[PAGETUNE_A_ENABLED] = NUMBER,
};

static const struct nla_policy isolated_policy[PAGETUNE_A_MAX + 1] = {
	[PAGETUNE_A_DRY_RUN] = FLAG,
	[PAGETUNE_A_ISOLATED_CPUS] = PT_TEXT_POLICY,
	[PAGETUNE_A_PARTITION_CPUS] = PT_TEXT_POLICY,
};

static const struct nla_policy hook_policy[PAGETUNE_A_MAX + 1] = {
	[PAGETUNE_A_FORCE] = FLAG,
	[PAGETUNE_A_DRY_RUN] = FLAG,
	[PAGETUNE_A_NAME] = PT_TEXT_POLICY,
	[PAGETUNE_A_KEEP] = FLAG,
};

static const struct nla_policy consent_policy[PAGETUNE_A_MAX + 1] = {
	[PAGETUNE_A_FORCE] = FLAG,
	[PAGETUNE_A_DRY_RUN] = FLAG,
};

static const struct nla_policy bench_policy[PAGETUNE_A_MAX + 1] = {
	[PAGETUNE_A_FORCE] = FLAG,
	[PAGETUNE_A_DRY_RUN] = FLAG,
	[PAGETUNE_A_CPUS] = PT_TEXT_POLICY,
	[PAGETUNE_A_ORDER] = NUMBER,
	[PAGETUNE_A_OUTSTANDING] = NUMBER,
	[PAGETUNE_A_ROUNDS] = NUMBER,
};

static const struct nla_policy hugeclear_policy[PAGETUNE_A_MAX + 1] = {
	[PAGETUNE_A_FORCE] = FLAG,
	[PAGETUNE_A_DRY_RUN] = FLAG,
	[PAGETUNE_A_REPLACE] = FLAG,
	[PAGETUNE_A_MODE] = NUMBER,
	[PAGETUNE_A_PLAN] = NLA_POLICY_NESTED(pt_plan_policy),
};

static const struct nla_policy timing_policy[PAGETUNE_A_MAX + 1] = {
	[PAGETUNE_A_FORCE] = FLAG,
	[PAGETUNE_A_DRY_RUN] = FLAG,
	[PAGETUNE_A_PLAN] = NLA_POLICY_NESTED(pt_plan_policy),
	[PAGETUNE_A_BUFFER_SIZE] = NUMBER,
};

static const struct nla_policy block_policy[PAGETUNE_A_MAX + 1] = {
	[PAGETUNE_A_TARGET] = NLA_POLICY_NESTED(pt_target_policy),
};

static const struct nla_policy evacuate_policy[PAGETUNE_A_MAX + 1] = {
	[PAGETUNE_A_FORCE] = FLAG,
	[PAGETUNE_A_DRY_RUN] = FLAG,
	[PAGETUNE_A_PFN] = { .type = NLA_U64 },
	[PAGETUNE_A_UPCOMING] = { .type = NLA_U64 },
};

/*
 * Netlink frees a port before it tells us. A socket that takes the port in
 * between can lose its temporary state early, which is the safe direction.
 */
static u64 socket_id(const struct net *net, u32 portid)
{
	return (u64)net->ns.inum << 32 | portid;
}

static void release_temporary_state(u64 owner)
{
	pt_pcp_release(owner);
	pt_compact_release(owner);
	pt_stat_release(owner);
}

static int release(struct pt_call *call)
{
	if (!call->req.dry_run)
		release_temporary_state(call->req.owner);
	return 0;
}

static const struct handler {
	int (*serve)(struct pt_call *call);
	bool unprivileged;
} handlers[] = {
	[PAGETUNE_CMD_FEATURE_GET] = { pt_nl_feature_get, true },
	[PAGETUNE_CMD_STATE_GET] = { pt_nl_state_get, true },
	[PAGETUNE_CMD_ZONE_GET] = { pt_nl_zone_get, true },
	[PAGETUNE_CMD_PAGESET_GET] = { pt_nl_pageset_get, true },
	[PAGETUNE_CMD_SETTINGS_SET] = { pt_nl_settings_set },
	[PAGETUNE_CMD_SETTINGS_PREVIEW] = { pt_nl_settings_preview },
	[PAGETUNE_CMD_RECALC] = { pt_nl_recalc },
	[PAGETUNE_CMD_DRAIN] = { pt_nl_drain },
	[PAGETUNE_CMD_NUMA_STAT_GET] = { pt_nl_numa_stat_get, true },
	[PAGETUNE_CMD_NUMA_STAT_SET] = { pt_nl_numa_stat_set },
	[PAGETUNE_CMD_ISOLATED_SET] = { pt_nl_isolated_set },
	[PAGETUNE_CMD_RELEASE] = { release },
	[PAGETUNE_CMD_HOOK_SET] = { pt_nl_hook_set },
	[PAGETUNE_CMD_STAT_START] = { pt_nl_stat_start },
	[PAGETUNE_CMD_STAT_GET] = { pt_nl_stat_get },
	[PAGETUNE_CMD_BENCH] = { pt_nl_bench },
	[PAGETUNE_CMD_HUGECLEAR_GET] = { pt_nl_hugeclear_get, true },
	[PAGETUNE_CMD_HUGECLEAR_SET] = { pt_nl_hugeclear_set },
	[PAGETUNE_CMD_HUGECLEAR_TIME] = { pt_nl_hugeclear_time },
	[PAGETUNE_CMD_BLOCK_GET] = { pt_nl_block_get },
	[PAGETUNE_CMD_EVACUATE] = { pt_nl_evacuate },
};

/* GENL_ADMIN_PERM would ask for CAP_NET_ADMIN, and refuse without a word. */
static int serve(struct pt_call *call, struct sk_buff *request, const struct nlmsghdr *header)
{
	const struct genlmsghdr *genl = nlmsg_data(header);
	const struct handler *handler = &handlers[genl->cmd];
	int err;

	call->req.source = PAGETUNE_SOURCE_NETLINK;
	call->req.owner = socket_id(sock_net(request->sk), NETLINK_CB(request).portid);
	call->req.force = call->attrs && call->attrs[PAGETUNE_A_FORCE];
	call->req.dry_run = call->attrs && call->attrs[PAGETUNE_A_DRY_RUN];
	/* We run under a lock of all generic netlink, which no user may keep us in. */
	call->req.no_wait = handler->unprivileged;

	if (handler->unprivileged || netlink_capable(request, CAP_SYS_ADMIN))
		err = handler->serve(call);
	else
		err = pt_refuse(&call->req, -EPERM,
				"this needs CAP_SYS_ADMIN in the initial user namespace");

	/* The macros take only literals. The text outlives the call: see pt_request. */
	if (err && call->req.error && call->extack)
		call->extack->_msg = call->req.error;
	return err;
}

static int do_request(struct sk_buff *skb, struct genl_info *info)
{
	struct pt_call call = { .attrs = info->attrs, .extack = info->extack, .info = info };
	int err = serve(&call, skb, info->nlhdr);

	/* To netlink, -EINTR means that a dump has started, and it would send no answer. */
	return err == -EINTR ? -ECONNABORTED : err;
}

static int dump_request(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct pt_call call = {
		.attrs = pt_dump_attrs(cb), .extack = cb->extack, .skb = skb, .cb = cb,
	};
	int err;

	cb->seq = pt_generation();
	err = serve(&call, cb->skb, cb->nlh);
	return err == -EMSGSIZE && skb->len ? skb->len : err;
}

#define OPERATION(name, kind, function, attributes) \
	{ .cmd = PAGETUNE_CMD_##name, .kind = function, .policy = attributes, \
	  .maxattr = PAGETUNE_A_MAX }
#define DO(name, attributes)	OPERATION(name, doit, do_request, attributes)
#define DUMP(name, attributes)	OPERATION(name, dumpit, dump_request, attributes)

static const struct genl_ops operations[] = {
	DUMP(FEATURE_GET, no_attributes),
	DO(STATE_GET, no_attributes),
	DUMP(ZONE_GET, no_attributes),
	DUMP(PAGESET_GET, no_attributes),
	DO(SETTINGS_SET, settings_policy),
	DUMP(SETTINGS_PREVIEW, settings_policy),
	DO(RECALC, dry_run_policy),
	DO(DRAIN, drain_policy),
	DO(NUMA_STAT_GET, no_attributes),
	DO(NUMA_STAT_SET, numa_stat_policy),
	DO(ISOLATED_SET, isolated_policy),
	DO(RELEASE, dry_run_policy),
	DO(HOOK_SET, hook_policy),
	DO(STAT_START, consent_policy),
	DUMP(STAT_GET, no_attributes),
	DO(BENCH, bench_policy),
	DO(HUGECLEAR_GET, no_attributes),
	DO(HUGECLEAR_SET, hugeclear_policy),
	DO(HUGECLEAR_TIME, timing_policy),
	DUMP(BLOCK_GET, block_policy),
	DO(EVACUATE, evacuate_policy),
};

static const struct genl_multicast_group groups[] = {
	{ .name = PAGETUNE_MCGRP_MONITOR },
};

struct genl_family pt_family __ro_after_init = {
	.name = PAGETUNE_FAMILY_NAME,
	.version = PAGETUNE_FAMILY_VERSION,
	.netnsok = true,
	.parallel_ops = true,
	.module = THIS_MODULE,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

static int socket_closed(struct notifier_block *block, unsigned long action, void *data)
{
	const struct netlink_notify *socket = data;

	if (action == NETLINK_URELEASE && socket->protocol == NETLINK_GENERIC)
		release_temporary_state(socket_id(socket->net, socket->portid));
	return NOTIFY_DONE;
}

static struct notifier_block socket_listener = {
	.notifier_call = socket_closed,
};

int pt_netlink_init(void)
{
	int err = netlink_register_notifier(&socket_listener);

	if (err)
		return err;
	err = genl_register_family(&pt_family);
	if (err) {
		netlink_unregister_notifier(&socket_listener);
		return err;
	}
	pt_event_listen(&pt_event_listener);
	return 0;
}

void pt_netlink_exit(void)
{
	pt_event_unlisten(&pt_event_listener);
	genl_unregister_family(&pt_family);
	netlink_unregister_notifier(&socket_listener);
}
