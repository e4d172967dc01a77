/* SPDX-License-Identifier: GPL-2.0-only */
/* Noticing that CPUs and memory come and go. */
#ifndef PT_CORE_HOTPLUG_H
#define PT_CORE_HOTPLUG_H

#include <linux/mmzone.h>

int pt_hotplug_init(void);
void pt_hotplug_exit(void);

/*
 * For those who can take no lock: if true, @zone has pagesets, and keeps them until
 * rcu_read_unlock() or until preemption is enabled again. It knows nothing of offlining
 * that began before we were loaded, so the zones lock must have been had once.
 */
bool pt_pagesets_stay(struct zone *zone);

/* Changes whenever a dump in progress would be out of date. Never 0. */
unsigned int pt_generation(void);
void pt_generation_bump(void);

#endif
