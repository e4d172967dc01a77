// SPDX-License-Identifier: GPL-2.0-only
/* A zone has one list for each order and type, and counts its free pieces by order alone. */
#include <linux/mm.h>

static_assert(sizeof(struct free_area) ==
	      MIGRATE_TYPES * sizeof(struct list_head) + sizeof(unsigned long));
static_assert(__same_type(((struct zone *)0)->free_area[0].free_list[0], struct list_head));
static_assert(__same_type(((struct zone *)0)->lock, spinlock_t));
static_assert(__same_type(((struct page *)0)->buddy_list, struct list_head));
static_assert(MIGRATE_PCPTYPES == 3 && MIGRATE_UNMOVABLE < 3 && MIGRATE_MOVABLE < 3 &&
	      MIGRATE_RECLAIMABLE < 3);
