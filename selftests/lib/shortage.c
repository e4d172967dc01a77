// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/klog.h>
#include <sys/mman.h>

#include "memory.h"
#include "shortage.h"
#include "system.h"

#define NODE		"/sys/devices/system/node/node%d/"
#define READ_WHOLE_LOG	3
/* A size of hugetlb page that x86-64 has, and arm64 with pages of any size. */
#define POOL_PAGE	(2 * MIB)

static long *taken;
static int hog_node;

static int take(long mib)
{
	char *memory = map_memory(mib * MIB, MADV_NOHUGEPAGE);

	write_text("/proc/self/oom_score_adj", "1000");
	pin_to(0);
	*taken = 0;
	if (hog_node != ANY_NODE && !try_to_bind(memory, mib * MIB, hog_node))
		return 0;
	for (; *taken < mib; ++*taken) {
		/* Far faster than faults, where the kernel knows it. */
		madvise(memory + *taken * MIB, MIB, MADV_POPULATE_WRITE);
		touch(memory + *taken * MIB, MIB);
	}
	return 0;
}

struct hog run_hog(long mib, int node)
{
	struct hog hog;

	if (!taken)
		taken = shared_memory(sizeof(*taken));
	hog_node = node;
	hog.killed = finish(spawn(take, mib)) == 128 + SIGKILL;
	hog.mib = *taken;
	return hog;
}

void fill_every_list(size_t size)
{
	for (int cpu = last_cpu(); cpu >= 0; cpu--)
		fill_lists(cpu, size);
}

/* The machine's total is in pages, and followed by free_cma; each zone's is in kB. */
long listed_at_last_kill(void)
{
	static char log[64 * 1024];
	int length = klogctl(READ_WHOLE_LOG, log, sizeof(log) - 1);
	long pages = -1, found, cma;

	log[length > 0 ? length : 0] = '\0';
	for (char *at = log; (at = strstr(at + 1, "free_pcp:"));)
		if (sscanf(at, "free_pcp:%ld free_cma:%ld", &found, &cma) == 2)
			pages = found;
	if (pages < 0)
		die("the kernel's log has no report of memory");
	return pages;
}

long free_on_node(int node)
{
	return 1024 * read_field(format(NODE "meminfo", node), format("Node %d MemFree:", node));
}

void leave_free(int node, size_t spare)
{
	long pages = (free_on_node(node) - (long)spare) / POOL_PAGE;

	if (pages > 0)
		change_file(pool_file(node, POOL_PAGE), format("%ld", pages));
}

long widen_watermarks(void)
{
	/* Older kernels, such as RHEL 8's, take no more. */
	change_file(VM "watermark_scale_factor", "1000");
	return write_text(VM "watermark_scale_factor", "3000") ? 1000 : 3000;
}
