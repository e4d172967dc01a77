// SPDX-License-Identifier: GPL-2.0-only
#include <glob.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "memory.h"
#include "system.h"

#define BLOCK "/sys/devices/system/memory/memory%d/"

char *map_memory(size_t size, int advice)
{
	char *area = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	size_t gap = -(uintptr_t)area % HUGE_PAGE;

	if (area == MAP_FAILED)
		die("cannot map %zu bytes", size);
	munmap(area, gap);
	munmap(area + gap + size, HUGE_PAGE - gap);
	madvise(area + gap, size, advice);
	return area + gap;
}

void touch(char *memory, size_t size)
{
	for (size_t offset = 0; offset < size; offset += getpagesize())
		__atomic_store_n(memory + offset, 1, __ATOMIC_RELAXED);
}

bool try_to_bind(char *memory, size_t size, int node)
{
	unsigned long nodes = 1UL << node;

	return !syscall(SYS_mbind, memory, size, MPOL_BIND, &nodes, 64, 0);
}

void bind_to_node(char *memory, size_t size, int node)
{
	if (!try_to_bind(memory, size, node))
		die("cannot bind memory to node %d", node);
}

const char *pool_file(int node, long size)
{
	return format("/sys/devices/system/node/node%d/hugepages/hugepages-%ldkB/nr_hugepages",
		      node, size / 1024);
}

static void churn_as(size_t size, int advice)
{
	char *memory = map_memory(size, advice);

	touch(memory, size);
	munmap(memory, size);
}

void churn(size_t size)
{
	churn_as(size, MADV_NOHUGEPAGE);
}

void churn_huge(size_t size)
{
	churn_as(size, MADV_HUGEPAGE);
}

void churn_high_orders(void)
{
	static char data[64 * 1024];
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_DGRAM, 0, pair))
		die("cannot make a socket pair");
	for (int size = 6000; size < sizeof(data); size += 1000)
		if (write(pair[0], data, size) != size || read(pair[1], data, size) != size)
			die("cannot pass a datagram");
	close(pair[0]);
	close(pair[1]);
}

int churn_for_ever(long cpu)
{
	pin_to(cpu);
	for (;;)
		churn(4 * MIB);
}

void fill_lists(int cpu, size_t size)
{
	pin_to(cpu);
	churn(size);
	pin_to(0);
}

struct movable find_movable(void)
{
	struct movable movable = {};
	glob_t found = {};
	int node, block;

	glob("/sys/devices/system/node/node*/memory[0-9]*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && movable.count < COUNT_OF(movable.blocks); i++) {
		if (sscanf(found.gl_pathv[i], "/sys/devices/system/node/node%d/memory%d",
			   &node, &block) != 2 || (movable.count && node != movable.node) ||
		    !exists(format(BLOCK "valid_zones", block)) ||
		    strcmp(read_text(format(BLOCK "state", block)), "online") ||
		    strcmp(read_text(format(BLOCK "valid_zones", block)), "Movable"))
			continue;
		movable.node = node;
		movable.blocks[movable.count++] = block;
		undo_with(format(BLOCK "state", block), "online_movable");
	}
	globfree(&found);
	return movable;
}

int set_block(int block, bool online)
{
	return write_text(format(BLOCK "state", block), online ? "online_movable" : "offline");
}

int set_blocks(const struct movable *movable, bool online)
{
	int err = 0;

	for (int i = 0; i < movable->count; i++)
		err = err ?: set_block(movable->blocks[i], online);
	return err;
}
