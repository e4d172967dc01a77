// SPDX-License-Identifier: GPL-2.0-only
/*
 * The growing pool of 2 MiB pages pushes the allocator through memory, and is then given up.
 * No loop opens a file: KASAN's quarantine keeps what open() allocates, in every range.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include "fragment.h"
#include "hugetlb_users.h"
#include "memory.h"
#include "scatter.h"
#include "system.h"

#define BLOCKS_PER_STEP	16
#define BYTES_PER_STEP	(HUGE_PAGE / 2)
#define PLUG_BYTES	(160 * MIB)
#define HOLED_BYTES	(16 * MIB)
#define MAX_RANGES	64

static long kept[MAX_RANGES];

static void set_pool(int pool, long pages)
{
	if (dprintf(pool, "%ld\n", pages) < 0)
		die("cannot resize the pool");
}

static void pin(char *page)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) || vmsplice(ends[1], &(struct iovec){ page, 1 }, 1, 0) != 1)
		die("cannot pin a page");
}

static uint64_t *frames_of(char *memory, size_t size)
{
	uint64_t *frames = calloc(size / PAGES(1), sizeof(*frames));

	if (!frames)
		die("cannot allocate the frames");
	read_frames(memory, frames, size / PAGES(1));
	return frames;
}

static unsigned long range_of(uint64_t frame)
{
	return PAGES(frame) / GIGANTIC % MAX_RANGES;
}

/* By whole blocks: small holes would draw other processes' pages into the ranges. */
static void thin_out(char *memory, size_t size, bool pins)
{
	uint64_t *frames = frames_of(memory, size);

	for (size_t i = 0; i < size / PAGES(1); i++) {
		unsigned long range = range_of(frames[i]);

		if (range > 3 && frames[i] / BLOCK_PAGES % 4 < (range - 3) % 4)
			madvise(memory + PAGES(i), PAGES(1), MADV_DONTNEED);
		else if (!kept[range]++ && pins)
			pin(memory + PAGES(i));
	}
	free(frames);
}

/* Those pages go here instead. */
static void punch_holes(char *memory, size_t size)
{
	uint64_t *frames = frames_of(memory, size);

	for (size_t i = 0; i < size / PAGES(1); i += 2) {
		madvise(memory + PAGES(i), PAGES(1), MADV_DONTNEED);
		kept[range_of(frames[i + 1])]++;
	}
	free(frames);
}

static void print_ranges(void)
{
	for (long range = 0; range < MAX_RANGES; range++)
		if (kept[range])
			printf("range %ld %ld\n", range * GIGANTIC / PAGES(1), kept[range]);
	fflush(stdout);
}

void scatter(enum scattering how)
{
	long steps = free_memory_less(PLUG_BYTES + 250 * MIB) /
		     (BLOCKS_PER_STEP * HUGE_PAGE + BYTES_PER_STEP);
	size_t size = steps * BYTES_PER_STEP;
	char *memory = map_memory(size, MADV_NOHUGEPAGE);
	int file = memfd_create("scatter", MFD_HUGETLB);
	int pool = open(pool_file(0, HUGE_PAGE), O_WRONLY | O_CLOEXEC);
	char *plug = map_memory(PLUG_BYTES, MADV_NOHUGEPAGE);
	long huge_pages = 0;

	/* Page tables that were made on the way would block every range. */
	for (size_t offset = 0; offset < size; offset += HUGE_PAGE)
		touch(memory + offset, 1);
	/* Small free pieces would be used first, wherever they are. */
	touch(plug, PLUG_BYTES);
	for (long step = 0; step < steps; step++) {
		set_pool(pool, (step + 1) * BLOCKS_PER_STEP);
		touch(memory + step * BYTES_PER_STEP, BYTES_PER_STEP);
		if (how == SCATTER_HUGE_PAGES && step % 4 == 0 &&
		    fallocate(file, 0, huge_pages++ * HUGE_PAGE, HUGE_PAGE))
			die("cannot hold a huge page");
	}
	set_pool(pool, huge_pages);
	close(pool);
	close(file);
	munmap(plug, PLUG_BYTES - HOLED_BYTES);
	thin_out(memory, size, how == SCATTER_PINS);
	punch_holes(plug + PLUG_BYTES - HOLED_BYTES, HOLED_BYTES);
	print_ranges();
	madvise(memory, size, MADV_DONTFORK);
}
