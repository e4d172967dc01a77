// SPDX-License-Identifier: GPL-2.0-only
#include <linux/memcontrol.h>
#include <linux/migrate.h>
#include <linux/mm_inline.h>

#include "compat/blocks.h"
#include "compat/migration.h"
#include "compat/pages.h"
#include "compat/symbols.h"

/* As many pages are isolated, and have a second copy, at once. */
#define BATCH	64

#if defined(PT_HAVE_MIGRATE_TO_FOLIO) || defined(PT_HAVE_MIGRATE_TO_PAGE)
/* It gives a bool or an error, in a private header. The low byte tells success in both. */
typedef u8 isolate_fn(struct folio *folio);
/* Few kernels take the second argument. */
typedef unsigned long reclaim_fn(struct list_head *folios, bool ignore_references);

DEFINE_STATIC_CALL_NULL(pt_isolate_lru, isolate_fn);
DEFINE_STATIC_CALL_NULL(pt_reclaim_pages, reclaim_fn);
DEFINE_STATIC_CALL_NULL(pt_migrate_pages, migrate_pages);
DEFINE_STATIC_CALL_NULL(pt_putback_pages, putback_movable_pages);

static u8 not_isolated;

const char *pt_migration_init(void)
{
	struct page *page;

	if (!pt_bind(pt_isolate_lru, "folio_isolate_lru") ||
	    !pt_bind(pt_reclaim_pages, "reclaim_pages") ||
	    !pt_bind(pt_migrate_pages, "migrate_pages") ||
	    !pt_bind(pt_putback_pages, "putback_movable_pages"))
		return pt_why_no_symbol("a function that migrates pages was not found");
	/* A new page is on no LRU list, so this shows how the kernel says no. */
	page = alloc_page(GFP_KERNEL);
	if (!page)
		return "there was no memory while loading";
	not_isolated = static_call(pt_isolate_lru)(page_folio(page));
	__free_page(page);
	return !not_isolated || not_isolated == (u8)-EBUSY ? NULL :
	       "folio_isolate_lru has a result that we do not know";
}

/* Unmapping flushes other CPUs' TLBs, and moving buffer heads can call invalidate_bh_lrus(). */
static bool is_in_scope(struct folio *folio, enum pt_migration_scope scope)
{
	return scope == PT_MOVE_ANY || !(folio_mapped(folio) || folio_test_private(folio));
}

/* The folio that starts at @pfn, with a reference; or NULL if there is none that may move. */
static struct folio *get_movable_folio(unsigned long pfn, enum pt_migration_scope scope)
{
	struct page *page = pfn_to_page(pfn);
	struct folio *folio = (struct folio *)page;

	/* A tail page has no reference, so only a head gets past this. */
	if (!(pt_page_flags(page) & BIT(PG_lru)) ||
	    pt_page_kind(page) != PAGETUNE_BLOCK_KIND_MOVABLE || !get_page_unless_zero(page))
		return NULL;
	if (!PageTail(page) && folio_test_lru(folio) && folio_order(folio) < PT_BLOCK_ORDER &&
	    !folio_test_locked(folio) && !folio_maybe_dma_pinned(folio) &&
	    is_in_scope(folio, scope))
		return folio;
	folio_put(folio);
	return NULL;
}

unsigned long pt_block_migratable(unsigned long pfn, enum pt_migration_scope scope)
{
	unsigned long end = pfn + PT_BLOCK_PAGES, pages = 0;

	for (; pfn < end; pfn++) {
		struct folio *folio = get_movable_folio(pfn, scope);

		if (folio) {
			pages += folio_nr_pages(folio);
			folio_put(folio);
		}
	}
	return pages;
}

/* Without one, the allocator would fall back on the stock that the caller is making. */
static bool has_movable_piece(struct zone *zone, unsigned int order)
{
	for (; order <= ilog2(MAX_ORDER_NR_PAGES); order++)
		if (!list_empty(&zone->free_area[order].free_list[MIGRATE_MOVABLE]))
			return true;
	return false;
}

/* A mapping may depend on its pages' zone, so none moves up. A large folio that fails is split. */
static struct folio *new_folio(struct folio *old, unsigned long scope)
{
	gfp_t gfp = __GFP_MOVABLE | __GFP_THISNODE | __GFP_NOMEMALLOC | __GFP_KSWAPD_RECLAIM |
		    __GFP_NOWARN;
	struct zone *zone = folio_zone(old);

	/* Somebody may have mapped it since it was isolated. */
	if (!is_in_scope(old, scope) || !has_movable_piece(zone, folio_order(old)))
		return NULL;
	if (zone_idx(zone) != ZONE_NORMAL)
		gfp |= gfp_zone(GFP_DMA32) == zone_idx(zone) ? GFP_DMA32 : GFP_DMA;
	return __folio_alloc_node(gfp, folio_order(old), zone_to_nid(zone));
}

#ifdef PT_HAVE_MIGRATE_TO_FOLIO
#define new_target new_folio
#else
static struct page *new_target(struct page *old, unsigned long scope)
{
	return (struct page *)new_folio(page_folio(old), scope);
}
#endif

/* By memory.min or memory.low, its own or handed down. */
static bool is_protected(struct folio *folio)
{
	bool protected = false;
#ifdef CONFIG_MEMCG
	struct page_counter *counter;
	struct mem_cgroup *memcg;

	rcu_read_lock();
	memcg = folio_memcg(folio);
	for (counter = memcg ? &memcg->memory : NULL; counter; counter = counter->parent)
		protected |= READ_ONCE(counter->min) || READ_ONCE(counter->low);
	rcu_read_unlock();
#endif
	return protected;
}

/*
 * Clean, and neither mapped nor read. With MGLRU a page that is read often can look like one that
 * was read once. Isolation has set PG_active for a young generation.
 */
static bool is_cold_cache(struct folio *folio)
{
	unsigned long kept = BIT(PG_active) | BIT(PG_referenced) | BIT(PG_workingset) |
			     LRU_REFS_MASK | BIT(PG_dirty) | BIT(PG_writeback) |
			     BIT(PG_swapbacked) | BIT(PG_unevictable);

	return !(pt_page_flags(&folio->page) & kept) && !folio_test_anon(folio) &&
	       is_in_scope(folio, PT_MOVE_QUIETLY) && !is_protected(folio);
}

struct batch {
	struct list_head to_drop;
	struct list_head to_move;
	struct list_head to_put_back;
};

/* migrate_pages() and the putback take NR_ISOLATED_* down again. reclaim_pages() does not. */
static void sort_isolated(struct folio *folio, const struct pt_emptying *job, bool may_move,
			  struct batch *batch)
{
	if (job->may_drop && is_cold_cache(folio)) {
		list_add_tail(&folio->lru, &batch->to_drop);
		return;
	}
	/* There a split waits for the folio's lock, and so for I/O, even in MIGRATE_ASYNC. */
	if (__is_defined(PT_HAVE_MIGRATE_TO_PAGE) && folio_test_large(folio))
		may_move = false;
	node_stat_add_folio(folio, NR_ISOLATED_ANON + folio_is_file_lru(folio));
	list_add_tail(&folio->lru, may_move ? &batch->to_move : &batch->to_put_back);
}

/* Returns where it stopped. */
static unsigned long isolate_batch(unsigned long pfn, unsigned long end,
				   const struct pt_emptying *job, bool may_move,
				   struct batch *batch)
{
	unsigned long pages = 0;

	INIT_LIST_HEAD(&batch->to_drop);
	INIT_LIST_HEAD(&batch->to_move);
	INIT_LIST_HEAD(&batch->to_put_back);
	for (; pfn < end && pages < BATCH; pfn++) {
		struct folio *folio = get_movable_folio(pfn, job->scope);

		if (!folio)
			continue;
		if (static_call(pt_isolate_lru)(folio) != not_isolated) {
			pages += folio_nr_pages(folio);
			sort_isolated(folio, job, may_move, batch);
		}
		folio_put(folio);
	}
	return pfn;
}

int pt_block_migrate(unsigned long pfn, struct pt_emptying *job)
{
	unsigned long end = pfn + PT_BLOCK_PAGES;
	int left = 0;

	while (pfn < end && (left >= 0 || job->may_drop)) {
		unsigned int moved = 0;
		struct batch batch;

		pfn = isolate_batch(pfn, end, job, left >= 0, &batch);
		/* First, since it would unmap a page that has been mapped meanwhile. */
		if (!list_empty(&batch.to_drop))
			job->dropped += static_call(pt_reclaim_pages)(&batch.to_drop, true);
		if (!list_empty(&batch.to_move))
			left = static_call(pt_migrate_pages)(&batch.to_move, new_target, NULL,
							     job->scope, MIGRATE_ASYNC,
							     MR_COMPACTION, &moved);
		list_splice(&batch.to_move, &batch.to_put_back);
		static_call(pt_putback_pages)(&batch.to_put_back);
		job->moved += moved;
		cond_resched();
	}
	return min(left, 0);
}
#else
const char *pt_migration_init(void)
{
	return "this kernel migrates pages in no way that we know";
}

unsigned long pt_block_migratable(unsigned long pfn, enum pt_migration_scope scope)
{
	return 0;
}

int pt_block_migrate(unsigned long pfn, struct pt_emptying *job)
{
	return -EOPNOTSUPP;
}
#endif
