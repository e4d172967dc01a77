// SPDX-License-Identifier: GPL-2.0-only
/* The history of stalls. */
#include <linux/ktime.h>

#include "abi/netlink.h"
#include "core/zones.h"
#include "pcp/lock_stat.h"
#include "stalls/buffers.h"
#include "stalls/levels.h"
#include "stalls/probes.h"
#include "stalls/stalls.h"

/* By the clock as it is set now, so that a step moves the whole past with it. */
static int put_time(struct sk_buff *skb, int type, u64 boottime)
{
	return pt_put_u64(skb, type, boottime - ktime_mono_to_any(0, TK_OFFS_BOOT) +
				     ktime_mono_to_real(0));
}

static int put_tally(struct sk_buff *skb, const struct pt_tally *tally)
{
	return nla_put_u32(skb, PAGETUNE_A_STALLS_KIND, tally->kind) ?:
	       nla_put_u32(skb, PAGETUNE_A_STALLS_COUNT, tally->count) ?:
	       nla_put_u32(skb, PAGETUNE_A_STALLS_ORDER, tally->order) ?:
	       pt_put_u64(skb, PAGETUNE_A_STALLS_TOTAL_NS, tally->nanoseconds) ?:
	       pt_put_u64(skb, PAGETUNE_A_STALLS_LONGEST_NS, tally->longest);
}

static int put_totals(struct sk_buff *skb, enum pagetune_stall_kind kind)
{
	struct nlattr *nest = nla_nest_start(skb, PAGETUNE_A_HISTORY_STALLS);
	struct pt_stall_totals totals;

	pt_stall_totals(kind, &totals);
	if (!nest || nla_put_u32(skb, PAGETUNE_A_STALLS_KIND, kind) ||
	    pt_put_u64(skb, PAGETUNE_A_STALLS_TOTAL_NS, totals.nanoseconds) ||
	    nla_put(skb, PAGETUNE_A_STALLS_HISTOGRAM, sizeof(totals.histogram), totals.histogram))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int fill_head(struct sk_buff *skb, const void *unused)
{
	struct pt_waits waits = pt_lock_waits_ever();
	int kind, err = put_time(skb, PAGETUNE_A_HISTORY_END_NS, ktime_get_boottime_ns()) ?:
			pt_put_u64(skb, PAGETUNE_A_HISTORY_LOCK_WAITS, waits.count) ?:
			pt_put_u64(skb, PAGETUNE_A_HISTORY_LOCK_WAIT_NS, waits.nanoseconds);

	for (kind = 1; !err && kind < PT_STALL_KINDS; kind++)
		if (pt_stall_kind_is_seen(kind))
			err = put_totals(skb, kind);
	return err;
}

static int put_distance(struct sk_buff *skb, int index, s32 pages)
{
	struct nlattr *nest = nla_nest_start(skb, PAGETUNE_A_HISTORY_DISTANCE);

	if (!nest || nla_put_u32(skb, PAGETUNE_A_DISTANCE_NODE, index / MAX_NR_ZONES) ||
	    nla_put_string(skb, PAGETUNE_A_DISTANCE_ZONE, pt_zone_name(index)) ||
	    nla_put_s32(skb, PAGETUNE_A_DISTANCE_PAGES, pages))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int fill_minute(struct sk_buff *skb, const void *data)
{
	const struct pt_minute *minute = data;
	int i;

	if (pt_put_u64(skb, PAGETUNE_A_HISTORY_MINUTE, minute->number) ||
	    put_time(skb, PAGETUNE_A_HISTORY_START_NS, minute->start) ||
	    put_time(skb, PAGETUNE_A_HISTORY_END_NS, minute->end) ||
	    pt_put_u64(skb, PAGETUNE_A_HISTORY_LOG_CLOCK_NS, minute->log_clock) ||
	    pt_put_u64(skb, PAGETUNE_A_HISTORY_LOCK_WAITS, minute->lock_waits) ||
	    pt_put_u64(skb, PAGETUNE_A_HISTORY_LOCK_WAIT_NS, minute->lock_wait_ns) ||
	    pt_put_u64(skb, PAGETUNE_A_HISTORY_CHANGES, minute->changes) ||
	    pt_put_u64(skb, PAGETUNE_A_HISTORY_UNTIMED, minute->untimed) ||
	    pt_put_nonzero(skb, PAGETUNE_A_HISTORY_KILLS, minute->kills) ||
	    (minute->huge_blocks != U32_MAX &&
	     nla_put_u32(skb, PAGETUNE_A_HISTORY_HUGE_BLOCKS, minute->huge_blocks)))
		return -EMSGSIZE;
	for (i = 0; i < ARRAY_SIZE(minute->kinds); i++) {
		struct nlattr *nest;

		if (!minute->kinds[i].count)
			continue;
		nest = nla_nest_start(skb, PAGETUNE_A_HISTORY_STALLS);
		if (!nest || put_tally(skb, &minute->kinds[i]))
			return -EMSGSIZE;
		nla_nest_end(skb, nest);
	}
	for (i = 0; i < ARRAY_SIZE(minute->distances); i++)
		if (minute->distances[i] != S32_MAX && pt_levels_zone(i) >= 0 &&
		    put_distance(skb, pt_levels_zone(i), minute->distances[i]))
			return -EMSGSIZE;
	return 0;
}

struct row {
	struct pt_sufferer sufferer;
	enum pagetune_sufferer_role role;
	u64 longest_ended;
};

static int fill_row(struct sk_buff *skb, const void *data)
{
	struct nlattr *nest = nla_nest_start(skb, PAGETUNE_A_HISTORY_SUFFERER);
	const struct row *row = data;

	if (!nest || put_tally(skb, &row->sufferer.tally) ||
	    nla_put_u32(skb, PAGETUNE_A_STALLS_ROLE, row->role) ||
	    pt_put_u64(skb, PAGETUNE_A_STALLS_CGROUP, row->sufferer.cgroup) ||
	    pt_put_nonzero(skb, PAGETUNE_A_STALLS_PID, row->sufferer.pid) ||
	    nla_put_string(skb, PAGETUNE_A_STALLS_NAME, row->sufferer.name) ||
	    (row->role == PAGETUNE_SUFFERER_ROLE_LONGEST &&
	     put_time(skb, PAGETUNE_A_STALLS_END_NS, row->longest_ended)))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

struct content {
	pt_fill_fn *fill;
	const void *data;
};

static int fill_nest(struct sk_buff *skb, const void *data)
{
	struct nlattr *nest = nla_nest_start(skb, PAGETUNE_A_HISTORY);
	const struct content *content = data;

	if (!nest || content->fill(skb, content->data))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

/* A minute's rows move when it closes, so that marks the dump as interrupted. */
static int reply(struct pt_call *call, u64 open, pt_fill_fn *fill, const void *data)
{
	call->cb->seq = open | BIT(31);
	return pt_reply(call, 0, fill_nest, &(struct content){ fill, data });
}

/* *@position counts the minute itself, and then its rows. */
static int dump_minute(struct pt_call *call, u64 number, long *position, bool named)
{
	struct pt_minute minute;
	struct row row;
	u64 open;
	int err;

	if (!pt_history_minute(number, &minute, &open))
		return 0;
	if (!*position) {
		err = reply(call, open, fill_minute, &minute);
		if (err)
			return err;
		++*position;
	}
	row.longest_ended = minute.longest_ended;
	for (; named && pt_history_row(number, *position - 1, &row.sufferer, &row.role, &open);
	     ++*position) {
		err = row.sufferer.tally.count ? reply(call, open, fill_row, &row) : 0;
		if (err)
			return err;
	}
	return 0;
}

/* Resumes at the minute in args[0], which is 0 for the head. */
static int dump_history(struct pt_call *call, bool named)
{
	const struct nlattr *first = call->attrs[PAGETUNE_A_MINUTE];
	long *number = &call->cb->args[0];
	struct pt_minute unused;
	int err = pt_stalls_lock(&call->req, !*number);
	u64 open;

	if (err)
		return err;
	pt_history_minute(0, &unused, &open);
	if (!*number) {
		u64 oldest = open > PAGETUNE_HISTORY_MINUTES ? open - PAGETUNE_HISTORY_MINUTES : 1;

		err = reply(call, open, fill_head, NULL);
		if (!err)
			*number = clamp_t(u64, first ? nla_get_u64(first) : 0, oldest, open);
	}
	while (!err && *number <= open) {
		err = dump_minute(call, *number, &call->cb->args[1], named);
		if (!err) {
			++*number;
			call->cb->args[1] = 0;
		}
		cond_resched();
	}
	/* The last message, which ends the dump, is checked too. */
	pt_history_minute(0, &unused, &open);
	call->cb->seq = open | BIT(31);
	pt_stalls_unlock();
	return err;
}

int pt_nl_history_get(struct pt_call *call)
{
	return dump_history(call, false);
}

int pt_nl_sufferer_get(struct pt_call *call)
{
	return dump_history(call, true);
}
