// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/mman.h>

#include "fragment.h"
#include "memory.h"
#include "random_requests.h"
#include "system.h"

#define PIECE (HUGE_PAGE / 32)

void read_frames(const void *address, uint64_t *frames, size_t count)
{
	int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	off_t offset = (uintptr_t)address / getpagesize() * sizeof(*frames);

	if (pread(fd, frames, count * sizeof(*frames), offset) != count * sizeof(*frames))
		die("cannot read the pagemap");
	close(fd);
	while (count--)
		frames[count] &= (1ULL << 55) - 1;
}

unsigned long pfn_of(const void *address)
{
	uint64_t frame;

	read_frames(address, &frame, 1);
	return frame;
}

static bool is_released(uint64_t frame, long seed)
{
	uint64_t address = frame * getpagesize();
	uint32_t percent;

	if (seed == EVENLY)
		return address / PIECE % 2;
	seed_random(seed << 32 | address / HUGE_PAGE);
	percent = 5 + below(91);
	for (int piece = address % HUGE_PAGE / PIECE; piece > 0; piece--)
		below(100);
	return below(100) < percent;
}

static char *fill_and_release(size_t size, long seed, bool physical)
{
	size_t page = getpagesize(), count = size / page, run = 0;
	char *memory = map_memory(size, MADV_NOHUGEPAGE);
	uint64_t *frames = calloc(count, sizeof(*frames));

	bind_to_node(memory, size, 0);
	touch(memory, size);
	read_frames(memory, frames, count);
	for (size_t i = 0; i <= count; i++) {
		if (i < count && is_released(physical ? frames[i] : i, seed)) {
			run++;
		} else if (run) {
			madvise(memory + (i - run) * page, run * page, MADV_DONTNEED);
			run = 0;
		}
	}
	free(frames);
	return memory;
}

char *fragment(size_t size, long seed)
{
	return fill_and_release(size, seed, true);
}

char *fragment_by_virtual_address(size_t size, long seed)
{
	return fill_and_release(size, seed, false);
}

size_t free_memory_less(size_t spare)
{
	long kib = read_field("/sys/devices/system/node/node0/meminfo", "Node 0 MemFree:");
	/* With large blocks, THP makes the kernel keep hundreds of MiB. */
	size_t kept = spare ? read_number(VM "min_free_kbytes") * 1536 : 0;

	return (kib * 1024 - (spare > kept ? spare : kept)) / HUGE_PAGE * HUGE_PAGE;
}

long modest_blocks(void)
{
	long kib = read_field("/proc/meminfo", "MemTotal:");

	return kib * 1024 / HUGE_PAGE < 96 ? kib * 1024 / HUGE_PAGE / 2 : 48;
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
