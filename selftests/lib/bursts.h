/* SPDX-License-Identifier: GPL-2.0-only */
/* Bursts of kernel memory on every CPU, amid page cache. One object in 50 outlives its burst. */
#ifndef SELFTESTS_LIB_BURSTS_H
#define SELFTESTS_LIB_BURSTS_H

#include <stddef.h>

/* The first reads only a quarter of the pages that it reads ahead, and the second all. */
enum burst_kind {
	PIPES_AND_TABLES,
	SOCKETS_AND_DENTRIES,
};

struct bursts {
	enum burst_kind kind;
	/* Larger than the machine. Names are looked up beside it. */
	const char *file;
	/* Of one burst, on all CPUs together. */
	size_t size;
	int rounds;
	long seed;
	/* CPUs from 0 on that take part. */
	int cpus;
};

struct burst_result {
	/* By how much the memory that is neither free nor on the LRU lists grew, at its peak. */
	long grown_blocks;
	/* Reads, from the first burst on, that the page cache could not serve. */
	long misses;
};

/* The survivors last until the caller exits. */
struct burst_result run_bursts(struct bursts plan);

/* Fills the pool of huge pages as far as the kernel can, and empties it. It drops the cache. */
long huge_pages_to_be_had(void);

#endif
