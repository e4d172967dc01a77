/* SPDX-License-Identifier: GPL-2.0-only */
/* Notices that memory runs short, and has the features give back what they keep. */
#ifndef PT_CORE_PRESSURE_H
#define PT_CORE_PRESSURE_H

#include <linux/list.h>
#include <linux/mmzone.h>

#include "core/episode.h"

enum pt_urgency {
	PT_ZONE_SHORT,
	PT_OUT_OF_MEMORY,
};

/**
 * struct pt_reclaimer - free memory that a feature can return to the allocator
 * @active: whether it may have any. With @count, the thread must be woken when this turns true.
 * @count: optional; the pages that it would return while the zone is short
 * @release: returns them, or all that it can when memory is out. Gives how many.
 * @rescued: optional; the OOM killer stood down, and this helped
 * @averted: with @rescued; the kill did not come later either
 * @earns: optional; the retry that any page it returns is worth, whatever the zone's state
 * @link: private
 *
 * They run in reclaim, under the kernel's oom_lock and in our thread, also at once, and
 * without the zones lock. They may sleep, but must not allocate, nor wait without bound
 * for anything that does.
 */
struct pt_reclaimer {
	bool (*active)(void);
	unsigned long (*count)(struct zone *zone);
	unsigned long (*release)(struct zone *zone, enum pt_urgency urgency);
	void (*rescued)(void);
	void (*averted)(void);
	enum pt_retry earns;
	struct list_head link;
};

/* Only before pt_pressure_start(). The last to register is asked first. */
void pt_reclaimer_register(struct pt_reclaimer *reclaimer);

int pt_pressure_init(void);
void pt_pressure_exit(void);
int pt_pressure_start(void);
void pt_pressure_stop(void);

/* From when a zone is short until it has recovered. Kept up only while a reclaimer is active. */
bool pt_zone_pressed(struct zone *zone);

/* The page cache that reclaim can free without writing. */
long pt_zone_clean_cache(struct zone *zone);

/* The free pages that any allocation may use, down to zero rather than to a watermark. */
long pt_zone_usable(struct zone *zone);

#endif
