/* SPDX-License-Identifier: GPL-2.0-only */
/* Fragmented memory, and the kernel's view of it. */
#ifndef SELFTESTS_LIB_FRAGMENT_H
#define SELFTESTS_LIB_FRAGMENT_H

#include <stddef.h>
#include <stdint.h>

#define EVENLY 0

/*
 * Fills @size of node 0 with base pages, then releases a share of each block in
 * 32 pieces: 5 to 95 % by the seed, or half with EVENLY. By physical
 * address every boot gets the same layout; by virtual, the pieces are unaligned.
 */
char *fragment(size_t size, long seed);
char *fragment_by_virtual_address(size_t size, long seed);

/* What node 0 can give without reclaim, less @spare. */
size_t free_memory_less(size_t spare);

/* How many blocks a test fragments: 48, or half of the machine's where blocks are large. */
long modest_blocks(void);

/* Of node 0, by /proc/buddyinfo. */
long free_huge_blocks(void);

void read_frames(const void *address, uint64_t *frames, size_t count);
unsigned long pfn_of(const void *address);

#endif
