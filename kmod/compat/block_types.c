// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

#include "compat/block_types.h"
#include "compat/blocks.h"
#include "compat/pages.h"
#include "compat/symbols.h"

#define MAX_PIECE_ORDER	ilog2(MAX_ORDER_NR_PAGES)
/* Bounds how long the check holds zone->lock. */
#define SHORT_LIST	256

#if defined(PT_HAVE_FREE_AREAS) && (defined(PT_HAVE_INIT_BLOCK_TYPE) || \
	(defined(PT_HAVE_SET_BLOCK_TYPE) && \
	 (defined(PT_HAVE_MOVE_FREE_PAGES) || defined(PT_HAVE_MOVE_TO_ISOLATE))))

#ifdef PT_HAVE_SET_BLOCK_TYPE
DEFINE_STATIC_CALL_NULL(pt_get_type, get_pfnblock_flags_mask);
typedef void set_type_fn(struct page *page, int type);
#define GETTER		"get_pfnblock_flags_mask"
#define SETTER		"set_pageblock_migratetype"
#define get_type(pfn)	static_call(pt_get_type)(pfn_to_page(pfn), pfn, MIGRATETYPE_MASK)
#define set_type(pfn, type) static_call(pt_set_type)(pfn_to_page(pfn), type)
#else
DEFINE_STATIC_CALL_NULL(pt_get_type, get_pfnblock_migratetype);
typedef void set_type_fn(struct page *page, enum migratetype type, bool isolate);
#define GETTER		"get_pfnblock_migratetype"
#define SETTER		"init_pageblock_migratetype"
#define get_type(pfn)	static_call(pt_get_type)(pfn_to_page(pfn), pfn)
#define set_type(pfn, type) static_call(pt_set_type)(pfn_to_page(pfn), type, false)
#endif

typedef int move_fn(struct zone *zone, struct page *page, int type, int *movable);

DEFINE_STATIC_CALL_NULL(pt_set_type, set_type_fn);
DEFINE_STATIC_CALL_NULL(pt_move_free_pages, move_fn);

const char *pt_block_types_init(void)
{
	if (!pt_bind(pt_get_type, GETTER) || !pt_bind(pt_set_type, SETTER) ||
	    (__is_defined(PT_HAVE_MOVE_FREE_PAGES) &&
	     !pt_bind(pt_move_free_pages, "move_freepages_block")))
		return pt_why_no_symbol("a function for the types of pageblocks was not found");
	return NULL;
}

bool pt_block_has_plain_type(unsigned long pfn)
{
	return get_type(pfn) < MIGRATE_PCPTYPES;
}

static bool area_agrees(struct zone *zone, unsigned int order)
{
	struct free_area *area = &zone->free_area[order];
	unsigned long pieces = 0;
	struct page *page;
	int type;

	if (area->nr_free > SHORT_LIST)
		return true;
	for (type = 0; type < MIGRATE_TYPES; type++)
		list_for_each_entry(page, &area->free_list[type], buddy_list)
			if (++pieces > area->nr_free || page_zone(page) != zone ||
			    pt_free_piece(page_to_pfn(page)) != BIT(order))
				return false;
	return pieces == area->nr_free;
}

bool pt_free_lists_agree(struct zone *zone)
{
	unsigned long flags;
	unsigned int order;
	bool agree = true;

	for (order = 0; agree && order <= MAX_PIECE_ORDER; order++) {
		spin_lock_irqsave(&zone->lock, flags);
		agree = area_agrees(zone, order);
		spin_unlock_irqrestore(&zone->lock, flags);
	}
	return agree;
}

unsigned long pt_free_pages_of_type(struct zone *zone, int type, unsigned int order,
				    unsigned long enough)
{
	unsigned long flags, pages = 0;
	struct list_head *piece;
	int at;

	spin_lock_irqsave(&zone->lock, flags);
	for (at = MAX_PIECE_ORDER; at >= (int)order && pages < enough; at--) {
		list_for_each(piece, &zone->free_area[at].free_list[type]) {
			pages += BIT(at);
			if (pages >= enough)
				break;
		}
	}
	spin_unlock_irqrestore(&zone->lock, flags);
	return pages;
}

/* Newer kernels keep move_freepages_block() static. No counter tells the plain types apart. */
static void move_free_pages(struct zone *zone, unsigned long pfn, int type)
{
	unsigned long end = pfn + PT_BLOCK_PAGES, pages;

	if (__is_defined(PT_HAVE_MOVE_FREE_PAGES)) {
		static_call(pt_move_free_pages)(zone, pfn_to_page(pfn), type, NULL);
		return;
	}
	for (; pfn < end; pfn += pages ?: 1) {
		pages = pt_free_piece(pfn);
		if (pages)
			list_move_tail(&pfn_to_page(pfn)->buddy_list,
				       &zone->free_area[ilog2(pages)].free_list[type]);
	}
}

/* Under zone->lock, which keeps the block's free piece, if it lies in one, as it is. */
static bool set_types(struct zone *zone, unsigned long block, int type)
{
	unsigned long pages = pt_free_piece_around_block(zone, block) ?: PT_BLOCK_PAGES;
	unsigned long start = ALIGN_DOWN(block, pages), pfn;

	for (pfn = start; pfn < start + pages; pfn += PT_BLOCK_PAGES)
		if (!pt_block_has_plain_type(pfn))
			return false;
	for (pfn = start; pfn < start + pages; pfn += PT_BLOCK_PAGES) {
		set_type(pfn, type);
		/* With page_group_by_mobility_disabled, the setter has chosen another type. */
		move_free_pages(zone, pfn, get_type(pfn));
	}
	return true;
}

bool pt_block_set_type(struct zone *zone, unsigned long pfn, int type)
{
	unsigned long flags;
	bool done;

	spin_lock_irqsave(&zone->lock, flags);
	done = set_types(zone, pfn, type);
	spin_unlock_irqrestore(&zone->lock, flags);
	return done;
}

unsigned long pt_end_watermark_boost(struct zone *zone)
{
	unsigned long flags, boost;

	spin_lock_irqsave(&zone->lock, flags);
	boost = zone->watermark_boost;
	zone->watermark_boost = 0;
	spin_unlock_irqrestore(&zone->lock, flags);
	return boost;
}
#else
const char *pt_block_types_init(void)
{
	return "this kernel keeps free lists, or types of pageblocks, in no way that we know";
}

bool pt_free_lists_agree(struct zone *zone)
{
	return false;
}

bool pt_block_has_plain_type(unsigned long pfn)
{
	return false;
}

unsigned long pt_free_pages_of_type(struct zone *zone, int type, unsigned int order,
				    unsigned long enough)
{
	return 0;
}

bool pt_block_set_type(struct zone *zone, unsigned long pfn, int type)
{
	return false;
}

unsigned long pt_end_watermark_boost(struct zone *zone)
{
	return 0;
}
#endif
