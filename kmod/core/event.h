/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PT_CORE_EVENT_H
#define PT_CORE_EVENT_H

#include <linux/notifier.h>
#include <linux/mmzone.h>

#include "core/selection.h"

/* A change that was made. Zero and NULL fields do not apply to it. */
struct pt_event {
	enum pagetune_event_type type;
	enum pagetune_source source;
	struct pt_selector where;
	const char *name;
	u32 batch;
	u32 high;
	bool auto_batch;
	bool auto_high;
	bool temporary;
	u32 duration_ms;
	const u64 *value;
};

/* Listeners run at once, under the emitter's locks, and may sleep. */
void pt_event_listen(struct notifier_block *listener);
void pt_event_unlisten(struct notifier_block *listener);

void pt_emit(struct pt_event *event);

/* Emits with @zone as the event's node and zone. */
void pt_emit_for_zone(struct pt_event *event, struct zone *zone);

/* Emits with @cpus as the event's CPU list. */
void pt_emit_for_cpus(struct pt_event *event, const struct cpumask *cpus);

#endif
