/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel itself reports in /proc/zoneinfo. */
#ifndef SELFTESTS_LIB_ZONEINFO_H
#define SELFTESTS_LIB_ZONEINFO_H

#include "netlink.h"

struct pageset {
	int node;
	char zone[16];
	long managed;
	int cpu;
	long count;
	long high;
	long batch;
};

/* Reads the file anew. The list ends with a negative CPU, and lasts until the next call. */
const struct pageset *read_pagesets(void);

#define for_each_pageset(each) \
	for (const struct pageset *each = read_pagesets(); (each)->cpu >= 0; (each)++)

/* The pageset that @cpu allocates from: the last roomy zone of its node. */
struct pageset home_pageset(int cpu);
struct pageset reread(struct pageset pageset);
bool has_limits(struct pageset pageset, long batch, long high);
long pages_cached_on(int cpu);

/* A file in the module's folder for the pageset's zone. */
const char *zone_file(struct pageset pageset, const char *name);

/* Selects the pageset's zone in a struct rule. */
#define ZONE_OF(pageset) .nodes = format("%d", (pageset).node), .zones = (pageset).zone

/*
 * Every limit as text, for free(). Where high tunes itself its range stands in
 * for it, and comes from the module because zoneinfo may lack it.
 */
char *describe_limits(struct client *client);
bool limits_are(struct client *client, const char *expected);

#endif
