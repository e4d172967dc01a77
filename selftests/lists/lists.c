// SPDX-License-Identifier: GPL-2.0-only
/*
 * For tests: reading the parameter "faults" walks every free list of the kernel's own zones, and
 * says how often the lists, the types of their blocks and the counters disagree. It shares no code
 * with pagetune. It holds each zone's lock throughout.
 */
#include <linux/mm.h>
#include <linux/module.h>

/* That header came with Linux 6.10. Before, a page could be freed to its block's former list. */
#if __has_include("linux/alloc_tag.h")
#define LISTS_FOLLOW_TYPES	true
#else
#define LISTS_FOLLOW_TYPES	false
#endif

static int type_of(unsigned long pfn)
{
	unsigned long bit = (pfn % PAGES_PER_SECTION >> pageblock_order) * NR_PAGEBLOCK_BITS;
	unsigned long word = section_to_usemap(__pfn_to_section(pfn))[BIT_WORD(bit)];

	return word >> bit % BITS_PER_LONG & 7;
}

static int check_piece(struct zone *zone, struct page *page, int order, int type)
{
	unsigned long pfn = page_to_pfn(page), end = pfn + BIT(order);
	bool right = PageBuddy(page) && page_private(page) == order && page_zone(page) == zone;

	if (LISTS_FOLLOW_TYPES && type < MIGRATE_PCPTYPES)
		for (; pfn < end; pfn += pageblock_nr_pages)
			right &= type_of(pfn) == type;
	if (!right)
		pr_info_ratelimited("frame %lx is on the list of order %d and type %d\n",
				    page_to_pfn(page), order, type);
	return !right;
}

static bool is_isolated(int type)
{
#ifdef CONFIG_MEMORY_ISOLATION
	return type == MIGRATE_ISOLATE;
#else
	return false;
#endif
}

static int check_zone(struct zone *zone)
{
	unsigned long free = 0, pieces;
	int order, type, tries, faults = 0;
	struct page *page;

	for (order = 0; order < ARRAY_SIZE(zone->free_area); order++) {
		pieces = 0;
		for (type = 0; type < MIGRATE_TYPES; type++) {
			list_for_each_entry(page, &zone->free_area[order].free_list[type], lru) {
				faults += check_piece(zone, page, order, type);
				free += is_isolated(type) ? 0 : BIT(order);
				pieces++;
			}
		}
		faults += pieces != zone->free_area[order].nr_free;
	}
	/* A CPU that folds its share of the counter has it in neither place for a moment. */
	for (tries = 0; tries < 1000000; tries++)
		if (zone_page_state_snapshot(zone, NR_FREE_PAGES) == free)
			return faults;
	pr_info("%lu pages are free, and %lu counted\n", free,
		zone_page_state_snapshot(zone, NR_FREE_PAGES));
	return faults + 1;
}

static int get_faults(char *text, const struct kernel_param *unused)
{
	int nid, index, faults = 0;

	for_each_online_node(nid) {
		for (index = 0; index <= ZONE_NORMAL; index++) {
			struct zone *zone = &NODE_DATA(nid)->node_zones[index];

			if (!populated_zone(zone))
				continue;
			spin_lock_irq(&zone->lock);
			faults += check_zone(zone);
			spin_unlock_irq(&zone->lock);
		}
	}
	return sprintf(text, "%d\n", faults);
}

static const struct kernel_param_ops faults_ops = { .get = get_faults };
module_param_cb(faults, &faults_ops, NULL, 0400);

MODULE_DESCRIPTION("Checks the free lists, for pagetune's tests");
MODULE_LICENSE("GPL");
