// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "memory.h"
#include "module.h"
#include "system.h"
#include "zoneinfo.h"

const struct pageset *read_pagesets(void)
{
	static struct pageset *list;
	FILE *file = fopen("/proc/zoneinfo", "re");
	struct pageset now = {};
	char line[256];
	int count = 0;

	while (file && fgets(line, sizeof(line), file)) {
		if (sscanf(line, "Node %d, zone %15s", &now.node, now.zone) == 2 ||
		    sscanf(line, " managed %ld", &now.managed) == 1 ||
		    sscanf(line, " cpu: %d", &now.cpu) == 1 ||
		    sscanf(line, " count: %ld", &now.count) == 1 ||
		    sscanf(line, " high: %ld", &now.high) == 1 ||
		    sscanf(line, " batch: %ld", &now.batch) != 1)
			continue;
		list = reallocarray(list, count + 2, sizeof(*list));
		list[count++] = now;
	}
	if (!count)
		die("/proc/zoneinfo has no pagesets");
	fclose(file);
	list[count].cpu = -1;
	return list;
}

/* A CPU whose node has no memory borrows another's, so ask where a new page lands. */
static int node_used_by(int cpu)
{
	char *page = map_memory(HUGE_PAGE, MADV_NOHUGEPAGE);
	int node = 0;

	pin_to(cpu);
	touch(page, 1);
	pin_to(0);
	syscall(SYS_get_mempolicy, &node, NULL, 0, page, MPOL_F_NODE | MPOL_F_ADDR);
	munmap(page, HUGE_PAGE);
	return node;
}

struct pageset home_pageset(int cpu)
{
	int node = node_used_by(cpu);
	struct pageset home = {};

	for_each_pageset(each)
		if (each->cpu == cpu && each->node == node &&
		    each->managed * getpagesize() > 100 * MIB)
			home = *each;
	return home;
}

struct pageset reread(struct pageset pageset)
{
	for_each_pageset(each)
		if (each->node == pageset.node && each->cpu == pageset.cpu &&
		    !strcmp(each->zone, pageset.zone))
			return *each;
	die("CPU %d has no pageset in zone %s of node %d", pageset.cpu, pageset.zone, pageset.node);
}

bool has_limits(struct pageset pageset, long batch, long high)
{
	pageset = reread(pageset);
	return pageset.batch == batch && pageset.high == high;
}

long pages_cached_on(int cpu)
{
	long pages = 0;

	for_each_pageset(each)
		pages += each->cpu == cpu ? each->count : 0;
	return pages;
}

const char *zone_file(struct pageset pageset, const char *name)
{
	return format(SYSFS "node%d/%s/%s", pageset.node, pageset.zone, name);
}

char *describe_limits(struct client *client)
{
	bool tunes_itself = false;
	size_t length;
	char *text;
	FILE *out = open_memstream(&text, &length);

	if (dump(client, request(PAGETUNE_CMD_PAGESET_GET)))
		die("cannot dump the pagesets: %s", client->error);
	for (int i = 0; i < client->nr_replies; i++) {
		struct attrs record = find(client->replies[i], PAGETUNE_A_PAGESET);

		tunes_itself = find(record, PAGETUNE_A_PAGESET_HIGH_MAX).data;
		if (tunes_itself)
			fprintf(out, "%lu-%lu ", get_number(record, PAGETUNE_A_PAGESET_HIGH_MIN),
				get_number(record, PAGETUNE_A_PAGESET_HIGH_MAX));
	}
	for_each_pageset(each)
		fprintf(out, "%ld/%ld ", each->batch, tunes_itself ? 0 : each->high);
	fclose(out);
	return text;
}

bool limits_are(struct client *client, const char *expected)
{
	char *now = describe_limits(client);
	bool same = !strcmp(now, expected);

	if (!same)
		fprintf(stderr, "# limits expected: %s\n# limits found:    %s\n", expected, now);
	free(now);
	return same;
}
