/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Moving users' pages out of a block that also holds unmovable ones, which alloc_contig_range()
 * refuses. Callers hold the zones lock, and the block is online.
 */
#ifndef PT_COMPAT_MIGRATION_H
#define PT_COMPAT_MIGRATION_H

#include <linux/types.h>

/* Returns NULL, or why the rest cannot be used. */
const char *pt_migration_init(void);

/* Pages that are locked in memory, pinned or being written always stay. */
enum pt_migration_scope {
	PT_MOVE_ANY,
	/* None that is mapped, so that only a task that maps one at that moment is interrupted. */
	PT_MOVE_QUIETLY,
};

/* How many pages pt_block_migrate() would try. A hint. */
unsigned long pt_block_migratable(unsigned long pfn, enum pt_migration_scope scope);

/* With @may_drop, cache that nobody has read is dropped and not moved. */
struct pt_emptying {
	enum pt_migration_scope scope;
	bool may_drop;
	unsigned int moved;
	unsigned int dropped;
};

/*
 * Adds to the counts of @job. For the pages that it moves it neither reclaims nor uses a reserve,
 * and fails with -ENOMEM instead. The pages that it frees go to the lists of the caller's CPU.
 */
int pt_block_migrate(unsigned long pfn, struct pt_emptying *job);

#endif
