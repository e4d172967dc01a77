// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/mman.h>

#include "chance.h"
#include "fragment.h"
#include "memory.h"
#include "system.h"

#define PIECE (64 * 1024)

char *fragment(size_t size, bool even)
{
	char *memory = map_memory(size, MADV_NOHUGEPAGE);

	bind_to_node(memory, size, 0);
	touch(memory, size);
	for (char *block = memory; block < memory + size; block += HUGE_PAGE) {
		uint32_t percent = 5 + below(91);

		for (int piece = 0; piece < HUGE_PAGE / PIECE; piece++)
			if (even ? piece % 2 : below(100) < percent)
				madvise(block + piece * PIECE, PIECE, MADV_DONTNEED);
	}
	return memory;
}

size_t free_memory_less(size_t spare)
{
	long kib = read_field("/sys/devices/system/node/node0/meminfo", "Node 0 MemFree:");

	return (kib * 1024 - spare) / HUGE_PAGE * HUGE_PAGE;
}

long free_huge_blocks(void)
{
	char *text = (char *)read_text("/proc/buddyinfo");
	long blocks = 0;

	while (text) {
		char *line = strsep(&text, "\n");
		int node, length;

		if (sscanf(line, "Node %d, zone %*s%n", &node, &length) != 1 || node)
			continue;
		line += length;
		for (long size = getpagesize(); size <= 2 * HUGE_PAGE; size *= 2)
			blocks += strtol(line, &line, 10) * (size / HUGE_PAGE);
	}
	return blocks;
}

unsigned long pfn_of(const void *address)
{
	int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	uint64_t entry, page = (uintptr_t)address / getpagesize();

	if (pread(fd, &entry, sizeof(entry), page * sizeof(entry)) < 0)
		die("cannot read the pagemap");
	close(fd);
	return entry & ((1ULL << 55) - 1);
}
