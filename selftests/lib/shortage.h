/* SPDX-License-Identifier: GPL-2.0-only */
/* Running out of memory on purpose. Only for a disposable machine. */
#ifndef SELFTESTS_LIB_SHORTAGE_H
#define SELFTESTS_LIB_SHORTAGE_H

#include <stdbool.h>
#include <stddef.h>

#define NO_END		(1L << 20)
#define ANY_NODE	(-1)

struct hog {
	long mib;
	bool killed;
};

/* A child on CPU 0, which the OOM killer prefers, takes up to @mib and then exits. */
struct hog run_hog(long mib, int node);
/* Each CPU in turn allocates this much, and frees it. */
void fill_every_list(size_t size);
/* The pages on per-CPU lists, by the kernel's report of its last OOM kill. */
long listed_at_last_kill(void);
/* In bytes. */
long free_on_node(int node);
/* Turns a node's free memory beyond @spare into huge pages, until undo_changes(). */
void leave_free(int node, size_t spare);
/* Sets vm.watermark_scale_factor to its most, until undo_changes(), and returns that. */
long widen_watermarks(void);

#endif
