/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads for the allocator, and memory that can go offline. */
#ifndef SELFTESTS_LIB_MEMORY_H
#define SELFTESTS_LIB_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <unistd.h>

#define PAGES(count)	((long)(count) * getpagesize())
/* What one page table maps. It is also the size of a pageblock. */
#define BLOCK_PAGES	(getpagesize() / 8L)
#define HUGE_PAGE	PAGES(BLOCK_PAGES)

/* Untouched, aligned to HUGE_PAGE, and given @advice. */
char *map_memory(size_t size, int advice);
void touch(char *memory, size_t size);
bool try_to_bind(char *memory, size_t size, int node);
void bind_to_node(char *memory, size_t size, int node);

/* The file that sizes a node's pool of hugetlb pages of @size. */
const char *pool_file(int node, long size);

/* Allocates this much in base pages or THP, and frees it. */
void churn(size_t size);
void churn_huge(size_t size);

/* Allocates and frees pages of orders 1 to 3, as socket buffers. */
void churn_high_orders(void);

/* For spawn(). */
int churn_for_ever(long cpu);

/* Leaves freed pages on @cpu's lists, and returns to CPU 0. */
void fill_lists(int cpu, size_t size);

struct movable {
	int node;
	int count;
	int blocks[64];
};

/* The online blocks of one Movable zone. */
struct movable find_movable(void);

/* Both return 0 or a negative error. undo_changes() brings the blocks back. */
int set_block(int block, bool online);
int set_blocks(const struct movable *movable, bool online);

#endif
