// SPDX-License-Identifier: GPL-2.0-only
/* The shield, the audit, and watching for noise. */
#include <linux/ctype.h>
#include <linux/slab.h>

#include "abi/netlink.h"
#include "core/isolation.h"
#include "core/zones.h"
#include "isolation/audit.h"
#include "isolation/give_way.h"
#include "isolation/noise.h"
#include "isolation/noise_log.h"
#include "isolation/shield.h"

int pt_nl_shield_set(struct pt_call *call)
{
	struct nlattr *given = call->attrs[PAGETUNE_A_GIVE_WAY];
	const char *cpus;
	bool give_way;

	return pt_get_text(call, call->attrs[PAGETUNE_A_CPUS], &cpus) ?:
	       pt_check_on_off(&call->req, pt_get_u32(given, 0), &give_way) ?:
	       pt_shield_set(&call->req, cpus, given ? &give_way : NULL);
}

static int put_pending(struct sk_buff *skb, struct pt_audit audit)
{
	return nla_put_u32(skb, PAGETUNE_A_AUDIT_BATCHED_FOLIOS, audit.batched_folios) ?:
	       pt_put_flag(skb, PAGETUNE_A_AUDIT_MLOCK_BATCH, audit.mlock_batch) ?:
	       pt_put_flag(skb, PAGETUNE_A_AUDIT_BUFFER_HEADS, audit.buffer_heads) ?:
	       pt_put_flag(skb, PAGETUNE_A_AUDIT_COUNTERS, audit.counters) ?:
	       pt_put_flag(skb, PAGETUNE_A_AUDIT_DRAIN_QUEUED, audit.drain_queued);
}

static int fill_audit(struct sk_buff *skb, const void *data)
{
	struct nlattr *nest = nla_nest_start(skb, PAGETUNE_A_AUDIT);
	int kind, cpu = *(const long *)data;

	if (!nest || nla_put_u32(skb, PAGETUNE_A_AUDIT_CPU, cpu) ||
	    (!pt_feature_off(&pt_feature_audit) && put_pending(skb, pt_audit_cpu(cpu))) ||
	    pt_put_u64(skb, PAGETUNE_A_AUDIT_SENT_BY_MM, pt_noise_total_by_mm(cpu)) ||
	    pt_put_u64(skb, PAGETUNE_A_AUDIT_GAVE_WAY, pt_times_gave_way(cpu)) ||
	    pt_put_u64(skb, PAGETUNE_A_AUDIT_GAVE_UP, pt_times_gave_up(cpu)))
		return -EMSGSIZE;
	for (kind = 1; kind <= PT_NOISE_KINDS; kind++)
		if (pt_put_u64(skb, PAGETUNE_A_AUDIT_SENT, pt_noise_total(cpu, kind)))
			return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

/* Resumes at the CPU in args[0]. */
static int dump_audits(struct pt_call *call, const struct cpumask *cpus)
{
	long *cpu = &call->cb->args[0];
	int err = 0;

	if (!cpumask_empty(cpus) && !pt_feature_off(&pt_feature_audit))
		err = pt_zones_lock_once(&call->req);
	for (; !err && *cpu < nr_cpu_ids; *cpu += !err)
		if (cpumask_test_cpu(*cpu, cpus) && cpu_online(*cpu))
			err = pt_reply(call, 0, fill_audit, cpu);
	return err;
}

int pt_nl_audit_get(struct pt_call *call)
{
	cpumask_var_t cpus;
	const char *text;
	int err;

	if (!alloc_cpumask_var(&cpus, GFP_KERNEL))
		return -ENOMEM;
	pt_isolated_cpus(cpus);
	err = pt_get_text(call, call->attrs[PAGETUNE_A_CPUS], &text) ?:
	      (text ? pt_parse_cpus(&call->req, text, cpus) : 0) ?: dump_audits(call, cpus);
	free_cpumask_var(cpus);
	return err;
}

int pt_nl_noise_start(struct pt_call *call)
{
	const char *cpus;

	return pt_get_text(call, call->attrs[PAGETUNE_A_CPUS], &cpus) ?:
	       pt_noise_start(&call->req, cpus ?: "");
}

static int put_function(struct sk_buff *skb, void *function)
{
	char *name = kasprintf(GFP_KERNEL, "%ps", function);
	int err = 0;

	if (!name)
		return -ENOMEM;
	/* %ps gives the bare address of a function whose module has been unloaded. */
	if (!isdigit(*name))
		err = nla_put_string(skb, PAGETUNE_A_NOISE_FUNCTION, name);
	kfree(name);
	return err;
}

static int fill_noise(struct sk_buff *skb, const void *data)
{
	struct nlattr *nest = nla_nest_start(skb, PAGETUNE_A_NOISE);
	const struct pt_noise_entry *entry = data;
	const struct pt_noise *noise = &entry->noise;
	int err;

	if (!nest || nla_put_u32(skb, PAGETUNE_A_NOISE_CPU, noise->cpu) ||
	    pt_put_nonzero(skb, PAGETUNE_A_NOISE_KIND, noise->kind) ||
	    pt_put_flag(skb, PAGETUNE_A_NOISE_BY_MM, noise->by_mm) ||
	    pt_put_nonzero(skb, PAGETUNE_A_NOISE_PID, noise->pid) ||
	    (noise->pid && nla_put_string(skb, PAGETUNE_A_NOISE_NAME, noise->name)) ||
	    (entry->count && pt_put_u64(skb, PAGETUNE_A_NOISE_COUNT, entry->count)) ||
	    pt_put_nonzero(skb, PAGETUNE_A_NOISE_WAITING_MS, entry->waiting_ms) ||
	    pt_put_flag(skb, PAGETUNE_A_NOISE_OVERFLOW, entry->overflow))
		return -EMSGSIZE;
	err = noise->function ? put_function(skb, noise->function) : 0;
	if (!err)
		nla_nest_end(skb, nest);
	return err;
}

/* Resumes at the position in args[0]. */
int pt_nl_noise_get(struct pt_call *call)
{
	long *position = &call->cb->args[0];
	struct pt_noise_entry entry;
	int err = pt_session_lock(&call->req, &pt_noise_session);

	if (err)
		return err;
	for (; !err && pt_noise_log_read(*position, &entry); *position += !err)
		if (entry.count || entry.waiting_ms)
			err = pt_reply(call, 0, fill_noise, &entry);
	pt_session_unlock(&pt_noise_session);
	return err;
}
