// SPDX-License-Identifier: GPL-2.0-only
/* Carries changes from the features up to the front ends. */
#include <linux/slab.h>

#include "core/event.h"

static BLOCKING_NOTIFIER_HEAD(listeners);

void pt_event_listen(struct notifier_block *listener)
{
	blocking_notifier_chain_register(&listeners, listener);
}

void pt_event_unlisten(struct notifier_block *listener)
{
	blocking_notifier_chain_unregister(&listeners, listener);
}

void pt_emit(struct pt_event *event)
{
	blocking_notifier_call_chain(&listeners, event->type, event);
}

void pt_emit_for_zone(struct pt_event *event, struct zone *zone)
{
	char node[12];

	snprintf(node, sizeof(node), "%d", zone_to_nid(zone));
	event->where = (struct pt_selector){ .nodes = node, .zones = zone->name };
	pt_emit(event);
	event->where.nodes = NULL;
}

void pt_emit_for_cpus(struct pt_event *event, const struct cpumask *cpus)
{
	char *list = kasprintf(GFP_KERNEL, "%*pbl", cpumask_pr_args(cpus));

	event->where.cpus = list;
	pt_emit(event);
	event->where.cpus = NULL;
	kfree(list);
}
