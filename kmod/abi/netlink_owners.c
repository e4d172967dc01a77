// SPDX-License-Identifier: GPL-2.0-only
/* The census, the search for holders, and the trace. No address gets out. */
#include "abi/netlink.h"
#include "compat/addresses.h"
#include "compat/blocks.h"
#include "compat/scanning.h"
#include "owners/census.h"
#include "owners/trace.h"

static size_t pins_size(const struct pt_census *census)
{
	return census->pins ? census->pins->count * sizeof(struct pt_pin) : 0;
}

static int fill_step(struct sk_buff *skb, const void *data)
{
	const struct pt_census *census = data;
	const struct pt_pins *pins = census->pins;

	if (pins_size(census) &&
	    (pt_put_u64(skb, PAGETUNE_A_PFN, pins->pfn) ||
	     nla_put_u32(skb, PAGETUNE_A_ORDER, PT_BLOCK_ORDER) ||
	     nla_put(skb, PAGETUNE_A_PIN_RECORDS, pins_size(census), pins->records)))
		return -EMSGSIZE;
	return pt_put_flag(skb, PAGETUNE_A_MORE, !census->is_complete) ?:
	       nla_put_u32(skb, PAGETUNE_A_PERCENT, census->percent) ?:
	       pt_put_nonzero(skb, PAGETUNE_A_PASS, census->progress.pass) ?:
	       pt_put_nonzero(skb, PAGETUNE_A_PERIOD, census->progress.period) ?:
	       pt_put_u64(skb, PAGETUNE_A_BYTES, census->progress.scanned) ?:
	       pt_put_u64(skb, PAGETUNE_A_NANOSECONDS, census->traced_ns);
}

int pt_nl_census_step(struct pt_call *call)
{
	struct pt_census_request wanted = {
		.starts = pt_has(call, PAGETUNE_A_REPLACE),
		.pins = pt_has(call, PAGETUNE_A_PINS),
		.search = pt_has(call, PAGETUNE_A_SEARCH),
	};
	struct pt_census *census = pt_census_step(&call->req, wanted);
	int err;

	if (IS_ERR(census))
		return PTR_ERR(census);
	err = pt_reply(call, pins_size(census) + 10 * nla_total_size_64bit(sizeof(u64)), fill_step,
		       census);
	pt_census_unlock();
	return err;
}

static int put_name(struct sk_buff *skb, int type, const char *name)
{
	return *name ? nla_put_string(skb, type, name) : 0;
}

static int put_finding(struct sk_buff *skb, union pt_finding finding)
{
	return pt_put_nonzero(skb, PAGETUNE_A_OWNER_SEARCHED, finding.searched) ?:
	       pt_put_nonzero(skb, PAGETUNE_A_OWNER_HOLDER, finding.holder) ?:
	       pt_put_nonzero(skb, PAGETUNE_A_OWNER_POINTS_AT, finding.module) ?:
	       pt_put_flag(skb, PAGETUNE_A_OWNER_LEAKED, finding.is_leaked);
}

static int fill_owner(struct sk_buff *skb, const void *data)
{
	struct nlattr *nest = nla_nest_start(skb, PAGETUNE_A_OWNER);
	const struct pt_owner *owner = data;
	union pt_finding finding = { .key = pt_unhide(owner->key) };

	if (!nest || nla_put_u32(skb, PAGETUNE_A_OWNER_ID, owner->id) ||
	    nla_put_u32(skb, PAGETUNE_A_OWNER_KIND, owner->kind) ||
	    pt_put_u64(skb, PAGETUNE_A_OWNER_PAGES, owner->pages) ||
	    put_name(skb, PAGETUNE_A_OWNER_NAME, owner->name) ||
	    put_name(skb, PAGETUNE_A_OWNER_MODULE, owner->module) ||
	    pt_put_nonzero(skb, PAGETUNE_A_OWNER_CGROUP, owner->cgroup) ||
	    (owner->kind == PAGETUNE_OWNER_KIND_HELD && put_finding(skb, finding)))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

/* The last frame has no name if its module, or that module's init text, has gone. */
static int put_frames(struct sk_buff *skb, const struct pt_site *site)
{
	char name[64], module[MODULE_NAME_LEN];
	int i, err = 0;

	for (i = 0; !err && i < site->depth; i++) {
		bool is_in_module = *site->module && i == site->depth - 1;

		pt_module_at(site->frames[i], module);
		pt_symbol_name(site->frames[i], name, sizeof(name));
		if (is_in_module && strcmp(module, site->module))
			*name = '\0';
		if (is_in_module || !*module)
			err = nla_put_string(skb, PAGETUNE_A_SITE_FUNCTION, name);
	}
	return err;
}

static int fill_site(struct sk_buff *skb, const void *data)
{
	struct nlattr *nest = nla_nest_start(skb, PAGETUNE_A_SITE);
	const struct pt_site_samples *counted = data;

	if (!nest || nla_put_u32(skb, PAGETUNE_A_SITE_SAMPLES, counted->samples) ||
	    nla_put_u32(skb, PAGETUNE_A_SITE_NAMELESS, counted->nameless) ||
	    put_name(skb, PAGETUNE_A_SITE_PROCESS, counted->site.process) ||
	    put_name(skb, PAGETUNE_A_SITE_MODULE, counted->site.module) ||
	    put_frames(skb, &counted->site))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

/* Resumes after the owner in args[0], and at the site in args[1]. */
static int dump_census(struct pt_call *call, struct pt_census *census)
{
	long *id = &call->cb->args[0], *next_site = &call->cb->args[1];
	struct pt_site_samples *counted;
	const struct pt_owner *owner;
	unsigned long number;
	int err = 0;

	for (; !err && (owner = pt_owner_by_id(&census->owners, *id + 1)); *id += !err)
		err = pt_reply(call, 0, fill_owner, owner);
	xa_for_each_start(&census->sites, number, counted, *next_site) {
		err = err ?: pt_reply(call, 0, fill_site, counted);
		if (err)
			break;
		*next_site = number + 1;
	}
	return err;
}

int pt_nl_census_get(struct pt_call *call)
{
	struct pt_census *census = pt_census_result(&call->req);
	int err;

	if (IS_ERR(census))
		return PTR_ERR(census);
	err = dump_census(call, census);
	pt_census_unlock();
	return err;
}

int pt_nl_trace_start(struct pt_call *call)
{
	return pt_session_start(&call->req, &pt_trace_session, NULL);
}
