// SPDX-License-Identifier: GPL-2.0-only
#include <linux/migrate.h>

static_assert(IS_ENABLED(CONFIG_MIGRATION));
static_assert(sizeof(__folio_alloc_node(0, 0, 0)));

static __maybe_unused int probe(struct page *(*new)(struct page *, unsigned long))
{
	return migrate_pages(NULL, new, NULL, 0, MIGRATE_ASYNC, MR_COMPACTION, NULL);
}
