// SPDX-License-Identifier: GPL-2.0-only
/* Parses the lists of nodes, zones and CPUs that both front ends accept. */
#include <linux/ctype.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/topology.h>

#include "core/selection.h"
#include "core/zones.h"

/* bitmap_parselist() takes more than this, and not the same on every kernel. */
static bool plain_list(const char *text)
{
	char previous = ',';

	if (!*text)
		return true;
	for (; *text; previous = *text++)
		if (!isdigit(*text) && !(isdigit(previous) && strchr(",-", *text)))
			return false;
	return isdigit(previous);
}

/* Returns -EINVAL for bad syntax, and -ENODEV for a member that is not known. */
static int parse_list(const char *text, unsigned long *members,
		      const unsigned long *known, unsigned int bits)
{
	int err;

	if (!strcmp(text, "all")) {
		bitmap_copy(members, known, bits);
		return 0;
	}
	if (!plain_list(text))
		return -EINVAL;
	err = bitmap_parselist(text, members, bits);
	if (err == -EINVAL)
		return err;
	return err || !bitmap_subset(members, known, bits) ? -ENODEV : 0;
}

int pt_parse_cpus(struct pt_request *req, const char *text, struct cpumask *cpus)
{
	int err;

	cpumask_clear(cpus);
	err = parse_list(text, cpumask_bits(cpus), cpumask_bits(cpu_possible_mask), nr_cpu_ids);
	if (err)
		return pt_refuse(req, err, err == -ENODEV ? "no such CPU" :
				 "a CPU list is written like 0-3,8 or all");
	return 0;
}

static int parse_nodes(struct pt_request *req, const char *text, nodemask_t *nodes)
{
	int err = parse_list(text, nodes_addr(*nodes), nodes_addr(node_possible_map),
			     MAX_NUMNODES);

	if (err)
		return pt_refuse(req, err, err == -ENODEV ? "no such node" :
				 "a node list is written like 0-3,8 or all");
	return 0;
}

static int find_zone_type(const char *name, size_t length)
{
	int type;

	for (type = 0; type < MAX_NR_ZONES; type++)
		if (strlen(pt_zone_name(type)) == length &&
		    !strncasecmp(pt_zone_name(type), name, length))
			return type;
	return -ENODEV;
}

static int parse_zones(struct pt_request *req, const char *text, struct pt_selection *selection)
{
	if (!strcmp(text, "all")) {
		selection->zone_types = ~0UL;
		return 0;
	}
	selection->zones_named = true;
	do {
		size_t length = strcspn(text, ",");
		int type = find_zone_type(text, length);

		if (type < 0)
			return pt_refuse(req, type, "no such zone");
		selection->zone_types |= BIT(type);
		text += length;
	} while (*text++);
	return 0;
}

struct pt_selection *pt_select(struct pt_request *req, const struct pt_selector *selector)
{
	struct pt_selection *selection = kzalloc(sizeof(*selection), GFP_KERNEL);
	int err;

	if (!selection)
		return ERR_PTR(-ENOMEM);
	selection->local = selector->local;
	err = parse_nodes(req, selector->nodes ?: "all", &selection->nodes) ?:
	      parse_zones(req, selector->zones ?: "all", selection) ?:
	      pt_parse_cpus(req, selector->cpus ?: "all", &selection->cpus);
	if (err) {
		kfree(selection);
		return ERR_PTR(err);
	}
	return selection;
}

bool pt_selects_zone(const struct pt_selection *selection, int index)
{
	return node_isset(index / MAX_NR_ZONES, selection->nodes) &&
	       (selection->zone_types & BIT(index % MAX_NR_ZONES));
}

bool pt_selects_pageset(const struct pt_selection *selection, int index, int cpu)
{
	return pt_selects_zone(selection, index) && cpumask_test_cpu(cpu, &selection->cpus) &&
	       (!selection->local || cpu_to_node(cpu) == index / MAX_NR_ZONES);
}

int pt_refuse_empty_selection(struct pt_request *req)
{
	return pt_refuse(req, -ENODEV, "the selection matches no pageset");
}
