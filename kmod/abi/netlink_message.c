// SPDX-License-Identifier: GPL-2.0-only
/* Helpers for reading and building messages. */
#include "abi/netlink.h"

static int fill_message(struct sk_buff *skb, void *header, pt_fill_fn *fill, const void *data)
{
	int err;

	if (!header)
		return -EMSGSIZE;
	err = fill(skb, data);
	if (err)
		genlmsg_cancel(skb, header);
	else
		genlmsg_end(skb, header);
	return err;
}

static int add_to_dump(struct pt_call *call, pt_fill_fn *fill, const void *data)
{
	struct netlink_callback *cb = call->cb;
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);
	void *header = genlmsg_put(call->skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
				   &pt_family, NLM_F_MULTI, request->cmd);
	int err = fill_message(call->skb, header, fill, data);

	/* The warning is given once, so it must go on a message that stays. */
	if (!err)
		genl_dump_check_consistent(cb, header);
	return err;
}

int pt_reply(struct pt_call *call, size_t size, pt_fill_fn *fill, const void *data)
{
	struct sk_buff *skb;
	int err;

	if (call->cb)
		return add_to_dump(call, fill, data);

	skb = genlmsg_new(size, GFP_KERNEL);
	if (!skb)
		return -ENOMEM;
	err = fill_message(skb, genlmsg_put_reply(skb, call->info, &pt_family, 0,
						  call->info->genlhdr->cmd), fill, data);
	if (err) {
		nlmsg_free(skb);
		return err;
	}
	return genlmsg_reply(skb, call->info);
}

int pt_get_text(struct pt_call *call, const struct nlattr *attr, const char **text)
{
	*text = attr ? nla_data(attr) : NULL;
	if (attr && strnlen(*text, nla_len(attr)) + 1 != nla_len(attr)) {
		NL_SET_BAD_ATTR(call->extack, attr);
		return pt_refuse(&call->req, -EINVAL, "text must end at its first NUL");
	}
	return 0;
}

int pt_put_cpus(struct sk_buff *skb, int type, const struct cpumask *cpus)
{
	char *list = kasprintf(GFP_KERNEL, "%*pbl", cpumask_pr_args(cpus));
	int err = list ? nla_put_string(skb, type, list) : -ENOMEM;

	kfree(list);
	return err;
}
